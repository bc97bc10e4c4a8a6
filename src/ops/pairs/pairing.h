// Which pairs of labels are counted, and how their counts become rows. Both back ends follow this.
#pragma once

#include "device/hash.h"
#include "image/batch.h"
#include "image/element.h"

// The two sides of a pair are the first two operands.
enum { SK_A, SK_B, SK_SIDES };

typedef struct {
    sk_rule rule; // the foreground of the type
    uint32_t size;
} sk_label_type;

typedef enum {
    SK_CONTACTS,     // two objects of one image, at neighbouring pixels
    SK_OVERLAPS,     // an object of each image, at one pixel
    SK_ALL_OVERLAPS, // the same, with rows for an object and the background too
    SK_HISTOGRAM     // any value of the second image, within a mask of bytes
} sk_pair_kind;

typedef struct {
    sk_pair_kind kind;
    sk_label_type types[SK_SIDES];
    uint32_t connectivity; // of contacts: along how many axes neighbours may differ
    double face_areas[3];  // across each of the caller's axes
} sk_pairing;

// What a pair's counters hold. Those of contacts start with the faces across the caller's axes.
enum { SK_DIAGONALS = 3, SK_COUNTERS };
enum { SK_SHARED, SK_SIZE_OF_A, SK_SIZE_OF_B };

typedef struct {
    sk_u64 labels[SK_SIDES]; // the elements' bits
    sk_u64 counters[SK_COUNTERS];
} sk_pair;

// The record of a table. `measure` is the area of a contact, or the IoU of an overlap.
typedef struct {
    uint64_t image, labels[SK_SIDES], count;
    double measure;
} sk_pair_row;

// From a pixel of the first side to the one of the second that it is paired with.
typedef struct {
    int8_t moves[SK_X + 1];
    uint8_t counter;
} sk_step;

enum { SK_MOST_STEPS = 13 };

// All pairs of pixels of a batch, each once.
typedef struct {
    sk_pairing pairing;
    sk_image_batch batch;
    int step_count;
    sk_step steps[SK_MOST_STEPS];
} sk_walk;

SK_INLINE bool sk_needs_sizes(const sk_pairing *pairing) {
    return pairing->kind == SK_OVERLAPS || pairing->kind == SK_ALL_OVERLAPS;
}

SK_INLINE uint64_t sk_label_order(const sk_label_type *type, uint64_t bits) {
    return bits ^ type->rule.sign;
}

// Extends the sign to 64 bits.
SK_INLINE uint64_t sk_label_value(const sk_label_type *type, uint64_t bits) {
    return sk_label_order(type, bits) - type->rule.sign;
}

// Whether two elements make a pair that counts. If so, they become its labels.
SK_INLINE bool sk_make_pair(const sk_pairing *pairing, sk_pair_kind kind, uint64_t *a,
                            uint64_t *b) {
    const sk_label_type *types = pairing->types;
    const uint64_t first = sk_canonical(&types[SK_A].rule, *a),
                   second = sk_canonical(&types[SK_B].rule, *b);
    const bool swaps =
        kind == SK_CONTACTS && sk_label_order(types, first) > sk_label_order(types, second);
    // Without a branch, which a processor would guess wrong half of the time.
    const uint64_t exchange = (first ^ second) & (0 - (uint64_t)swaps);
    *a = first ^ exchange;
    *b = second ^ exchange;
    return kind == SK_CONTACTS    ? first && second && first != second
           : kind == SK_HISTOGRAM ? first != 0
                                  : (first | second) != 0;
}

// Overlaps with the background are counted in any case, for the objects' sizes.
SK_INLINE bool sk_has_row(const sk_pairing *pairing, const sk_pair *pair) {
    return pairing->kind != SK_OVERLAPS || (pair->labels[SK_A] && pair->labels[SK_B]);
}

SK_INLINE sk_pair_row sk_row_of_pair(const sk_pairing *pairing, uint64_t image,
                                     const sk_pair *pair) {
    const sk_u64 *counters = pair->counters;
    sk_pair_row row = {image,
                       {sk_label_value(&pairing->types[SK_A], pair->labels[SK_A]),
                        sk_label_value(&pairing->types[SK_B], pair->labels[SK_B])},
                       counters[SK_SHARED],
                       0};
    if (pairing->kind == SK_CONTACTS) {
        row.count = counters[SK_DIAGONALS];
        for (int axis = 0; axis < 3; axis++) {
            row.count += counters[axis];
            row.measure += (double)counters[axis] * pairing->face_areas[axis];
        }
    } else if (sk_needs_sizes(pairing) && pair->labels[SK_A] && pair->labels[SK_B]) {
        row.measure = (double)row.count /
                      (double)(counters[SK_SIZE_OF_A] + counters[SK_SIZE_OF_B] - row.count);
    }
    return row;
}

// Narrows `*first` to `*end` to the positions along an axis from which a move stays in the image.
SK_INLINE void sk_clip_to_move(int64_t *first, int64_t *end, int move, int64_t length) {
    if (move < 0 && !*first) *first = 1;
    if (move > 0 && *end == length) *end = length - 1;
}

// Where the search for a pair starts in a hash table.
SK_INLINE uint64_t sk_pair_slot(uint64_t a, uint64_t b, uint64_t slots) {
    return sk_hash_slot(a * 0x632be59bd9b4e019 + (b << 29 | b >> 35), slots);
}
