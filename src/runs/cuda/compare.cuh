// For labelling by value: keeps the contacts between two rows at which the values are equal.
//
// The other row lies `offset` bytes from this one. Straight contacts that are known to be equal are
// left alone unless `straight` is set.
#pragma once

#include "runs/cuda/pack.cuh"

// Both rows must exist.
SK_INLINE int64_t offset_between(const tile *t, row r, row other) {
    if (t->plain) return ((int64_t)other.index - (int64_t)r.index) * t->batch->input.strides[SK_Y];
    return pixel_address(t, &t->batch->input, other, 0) - pixel_address(t, &t->batch->input, r, 0);
}

// Keeps the bits of `mask` at which the pixels of two words, given by their addresses, are equal.
SK_INLINE uint32_t keep_equal(const tile *t, uint32_t mask, const char *here, const char *there) {
    const int64_t stride = t->batch->input.strides[SK_X];
    for (uint32_t rest = mask; rest; rest &= rest - 1) {
        const int64_t offset = lowest_bit_index(rest) * stride;
        if (!same_value(&t->tiles->labelling, here + offset, there + offset)) mask ^= rest & -rest;
    }
    return mask;
}

SK_INLINE sk_contacts compare_one_by_one(const tile *t, sk_contacts contacts, row r, int64_t offset,
                                         bool straight) {
    if (!(contacts.behind | contacts.ahead | (straight ? contacts.straight : 0))) return contacts;
    const int64_t stride = t->batch->input.strides[SK_X];
    const char *own = pixel_address(t, &t->batch->input, r, segment_x(t) + 32 * own_place(t));
    if (straight) contacts.straight = keep_equal(t, contacts.straight, own, own + offset);
    contacts.behind = keep_equal(t, contacts.behind, own, own + offset - stride);
    contacts.ahead = keep_equal(t, contacts.ahead, own - stride, own + offset);
    return contacts;
}

// The whole warp calls this. It is quicker where contacts are many.
SK_INLINE sk_contacts compare_words(const tile *t, sk_contacts contacts, row r, int64_t offset,
                                    bool straight) {
    sk_contacts equal = t->tiles->packed_first
                            ? pack_elements(t, r, own_place(t), offset, true).equal
                            : pack_bytes(t, r, offset, contacts.behind | contacts.ahead).equal;
    if (!straight) equal.straight = ~0u;
    return keep_contacts(contacts, equal);
}

// The whole warp calls this. `may_be_many` is a constant that leaves out the larger code.
SK_INLINE sk_contacts compare_contacts(const tile *t, sk_contacts contacts, row r, int64_t offset,
                                       bool straight, bool may_be_many) {
    enum { FEW_BYTES = 2, FEW_OTHERS = 6 };
    const uint32_t count = count_bits(contacts.behind) + count_bits(contacts.ahead) +
                           (straight ? count_bits(contacts.straight) : 0);
    const bool many = may_be_many && t->tiling->lanes_along == SK_X &&
                      warp_ballot(count > (t->tiles->packed_first ? FEW_OTHERS : FEW_BYTES));
    return many ? compare_words(t, contacts, r, offset, straight)
                : compare_one_by_one(t, contacts, r, offset, straight);
}
