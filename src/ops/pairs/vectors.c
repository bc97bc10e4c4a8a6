// Counts pairs and marks surfaces on the CPU, with a bit for each of 64 pixels at a time.
#include "ops/pairs/vectors.h"

#ifdef SK_USE_AVX2
#include "runs/cpu/simd_avx2.h"
#endif
#include "ops/pairs/search.h"
#include "runs/cpu/simd_portable.h"

// A word's pixels, and the one after them.
enum { WINDOW = SK_WORD_PIXELS + 1 };

typedef struct {
    const sk_view *view;
    uintptr_t end; // of the image's memory, or 0 if rows are not contiguous
    char copy[WINDOW * sizeof(uint64_t)];
} reader;

SK_INLINE void open_reader(reader *self, const sk_image_batch *image, int side, uint32_t size) {
    const sk_view *view = self->view = &image->views[side];
    self->end = (uintptr_t)view->data + size;
    for (int axis = SK_Z; axis <= SK_X; axis++)
        self->end += SK_MAX(view->strides[axis], 0) * (sk_axis_length(image, axis) - 1);
    if (view->strides[SK_X] != size) self->end = 0;
}

// A window that starts with `count` pixels of a row. The rest of it has any values.
SK_INLINE const char *read_window(reader *self, const char *first, int64_t count, uint32_t size) {
    if ((uintptr_t)first + WINDOW * size <= self->end) return first;
    const int64_t stride = self->view->strides[SK_X];
    memset(self->copy, 0, WINDOW * size);
    for (int64_t i = 0; i < count; i++) memcpy(self->copy + i * size, first + i * stride, size);
    return self->copy;
}

SK_INLINE sk_mask first_bits(int64_t count) { return SK_FULL_MASK >> (SK_WORD_PIXELS - count); }

// The pixels that differ from the next one.
SK_INLINE sk_mask run_ends(const char *window, uint32_t size) {
    return ~equal_bits(window, window + size, size);
}

// ---- Pairs ----

// A pair is looked up once for each run of pixels in which neither side changes.
SK_INLINE void count_word(const sk_pairing *pairing, sk_pair_kind kind, const char *a,
                          const char *b, int64_t count, int counter, sk_tally *tally,
                          uint32_t a_size, uint32_t b_size) {
    const sk_mask all = first_bits(count);
    const sk_mask wanted = all & (kind == SK_CONTACTS    ? ~equal_bits(a, b, a_size)
                                  : kind == SK_HISTOGRAM ? ~in_range_bits(a, 0, 0, false, a_size)
                                                         : all);
    sk_mask ends = all;
    if (kind != SK_HISTOGRAM && wanted & wanted >> 1)
        ends = run_ends(a, a_size) | run_ends(b, b_size) | ~(all >> 1);
    sk_mask starts = (ends << 1 | 1) & wanted;
    for (ends &= wanted; starts; starts &= starts - 1, ends &= ends - 1) {
        const uint64_t at = lowest_bit_index(starts);
        uint64_t first = sk_load_bits(a + at * a_size, a_size),
                 second = sk_load_bits(b + at * b_size, b_size);
        if (sk_make_pair(pairing, kind, &first, &second))
            sk_count_pair(tally, kind, first, second, counter, lowest_bit_index(ends) - at + 1);
    }
}

SK_INLINE void count_stretch(const sk_walk *walk, sk_stretch stretch, sk_tally *tally,
                             sk_pair_kind kind, uint32_t a_size, uint32_t b_size) {
    const sk_image_batch *image = &walk->batch;
    const sk_pairing pairing = walk->pairing; // a copy, which no store can change
    reader a, b;
    open_reader(&a, image, SK_A, a_size);
    open_reader(&b, image, SK_B, b_size);
    for (const sk_step *step = walk->steps; step < walk->steps + walk->step_count; step++) {
        const int64_t z = stretch.z + step->moves[SK_Z], y = stretch.y + step->moves[SK_Y];
        if (z >= image->depth || y < 0 || y >= image->height) continue;
        const char *own = sk_row_address(a.view, 0, stretch.z, stretch.y),
                   *other = sk_row_address(b.view, 0, z, y);
        int64_t x = stretch.first, end = stretch.end;
        for (sk_clip_to_move(&x, &end, step->moves[SK_X], image->width); x < end;
             x += SK_WORD_PIXELS) {
            const int64_t count = SK_MIN(end - x, SK_WORD_PIXELS), moved = x + step->moves[SK_X];
            count_word(&pairing, kind,
                       read_window(&a, own + x * a.view->strides[SK_X], count, a_size),
                       read_window(&b, other + moved * b.view->strides[SK_X], count, b_size), count,
                       step->counter, tally, a_size, b_size);
        }
    }
}

SK_INLINE void count_contacts(const sk_walk *walk, sk_stretch stretch, sk_tally *tally,
                              uint32_t size) {
    count_stretch(walk, stretch, tally, SK_CONTACTS, size, size);
}

SK_INLINE void count_overlaps(const sk_walk *walk, sk_stretch stretch, sk_tally *tally,
                              uint32_t a_size) {
    SK_WITH_CONSTANT_SIZE(walk->pairing.types[SK_B].size, count_stretch, walk, stretch, tally,
                          SK_OVERLAPS, a_size);
}

static void count_pairs(const sk_walk *walk, sk_stretch stretch, sk_tally *tally) {
    const sk_label_type *types = walk->pairing.types;
    if (walk->pairing.kind == SK_CONTACTS)
        SK_WITH_CONSTANT_SIZE(types->size, count_contacts, walk, stretch, tally);
    else if (walk->pairing.kind == SK_HISTOGRAM)
        SK_WITH_CONSTANT_SIZE(types[SK_B].size, count_stretch, walk, stretch, tally, SK_HISTOGRAM,
                              1);
    else
        SK_WITH_CONSTANT_SIZE(types->size, count_overlaps, walk, stretch, tally);
}

// ---- Surfaces ----

SK_INLINE sk_mask member_bits(reader *from, const sk_rule *rule, const char *first, int64_t count,
                              uint32_t size) {
    const sk_mask in_range =
        in_range_bits(read_window(from, first, count, size), rule->low, rule->span, false, size);
    return (rule->inside ? in_range : ~in_range) & first_bits(count);
}

SK_INLINE void mark_stretch(const sk_surfaces *surfaces, sk_stretch stretch, int side,
                            uint32_t size) {
    const sk_image_batch *box = &surfaces->box;
    const sk_rule *rule = &surfaces->members[side].rule;
    const int64_t *strides = box->views[side].strides;
    const bool on_border = sk_is_border_row(box, stretch.z, stretch.y);
    uint8_t *marks = surfaces->marks[side] + (stretch.z * box->height + stretch.y) * box->width;
    reader from;
    open_reader(&from, box, side, size);
    memset(marks + stretch.first, 0, stretch.end - stretch.first);
    for (int64_t x = stretch.first; x < stretch.end; x += SK_WORD_PIXELS) {
        const int64_t count = SK_MIN(stretch.end - x, SK_WORD_PIXELS);
        const char *first = sk_row_address(from.view, 0, stretch.z, stretch.y) + x * strides[SK_X];
        const sk_mask members = member_bits(&from, rule, first, count, size);
        if (!members) continue;
        const sk_mask before =
            x && sk_is_foreground(rule, sk_load_bits(first - strides[SK_X], size), size);
        const sk_mask after =
            x + count < box->width &&
            sk_is_foreground(rule, sk_load_bits(first + count * strides[SK_X], size), size);
        sk_mask inner =
            on_border ? 0 : (members << 1 | before) & (members >> 1 | after << (count - 1));
        for (int axis = SK_Z; axis < SK_X; axis++)
            for (int move = -1; move <= 1 && inner && sk_axis_length(box, axis) > 1; move += 2)
                inner &= member_bits(&from, rule, first + move * strides[axis], count, size);
        FOR_EACH_BUSY(i, members & ~inner) marks[x + i] = 1;
    }
}

static void mark_surfaces(const sk_surfaces *surfaces, sk_stretch stretch) {
    for (int side = SK_A; side < SK_SIDES; side++)
        SK_WITH_CONSTANT_SIZE(surfaces->members[side].size, mark_stretch, surfaces, stretch, side);
}

sk_pair_loops SK_VARIANT_NAME(sk_pair_vectors) = {count_pairs, mark_surfaces, search_costs};
