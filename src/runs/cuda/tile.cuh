// Where a block's tile lies, and how its threads reach pixels and run numbers.
#pragma once

#include "runs/cuda/contacts.cuh"

#include "image/element.h"

// The entry of a run that is not a root of its tile is this, plus the root's place in the tile.
#define IN_TILE (SK_NO_ID - 0xffff)
enum { NO_EDGE = 0xffff };

typedef struct {
    uint32_t sums[SK_SCAN_BYTES / 4];
    sk_word words[THREADS];
    uint32_t marks[THREADS];
    // An entry for each run follows.
} tile_memory;

SK_INLINE tile_memory *shared_tile(void) { return (tile_memory *)shared_memory(); }
SK_INLINE sk_id *shared_runs(void) { return (sk_id *)(shared_tile() + 1); }

typedef struct {
    const sk_tiles *tiles;
    const sk_tiling *tiling;
    const sk_image_batch *batch;
    bool plain, by_value, indirect;
    uint32_t lane_shift;
    sk_id
        first_row; // the row of line 0; in a later fold, it counts back from that fold's first line
    uint32_t column, first_column; // of this fold, and of the first
} tile;

typedef struct {
    sk_id index; // in the batch
    sk_id image, z, y;
    bool exists;
} row;

// The masks of a word of pixels. All but the first are for labelling by value. They mean nothing
// across the segment's left end, and `equal` nothing unless both pixels are foreground.
typedef struct {
    uint32_t foreground, equal_west;
    sk_contacts equal; // where a contact with another row would join equal values
    uint32_t values_seen;
} packed;

// The values of a mask's foreground. Any other value counts as both.
enum { SEEN_1 = 1, SEEN_255 = 2, SEEN_SEVERAL = 3 };

SK_INLINE sk_contacts keep_contacts(sk_contacts contacts, sk_contacts kept) {
    const sk_contacts left = {contacts.straight & kept.straight, contacts.behind & kept.behind,
                              contacts.ahead & kept.ahead};
    return left;
}

SK_INLINE sk_forest tile_forest(void) {
    const sk_forest forest = {shared_runs(), 0};
    return forest;
}

SK_INLINE sk_forest tiles_forest(const sk_tiles *tiles, bool by_value) {
    const sk_forest forest = {(sk_id *)tiles->parent, by_value ? 8u : 7u};
    return forest;
}

SK_INLINE sk_forest forest_of(const tile *t) { return tiles_forest(t->tiles, t->by_value); }

// Points a run at its root. While many threads do this, each step doubles the distance covered, so
// even a chain through every tile takes few. The stores race, but each names an ancestor.
SK_INLINE sk_id jump_to_root(sk_forest forest, sk_id run, sk_id up) {
    sk_id *entry = sk_entry(forest, run);
    for (sk_id above; (above = load_fresh(sk_entry(forest, up))) != up; up = above)
        store_fresh(entry, above);
    return up;
}

// The last batch whose `member` is at most `value`.
#define FIND_TILING(found, tiles, member, value)                                                   \
    do {                                                                                           \
        size_t at = 0;                                                                             \
        if ((tiles)->list)                                                                         \
            SK_LAST_WHERE(at, (tiles)->batch_count,                                                \
                          (uint64_t)(tiles)->list[at].member <= (value));                          \
        (found) = (tiles)->list ? &(tiles)->list[at] : &(tiles)->only;                             \
    } while (0)

// A tile of the batch that is still to be given its row and column.
SK_INLINE tile tile_of_batch(const sk_tiles *tiles, const sk_tiling *tiling, variant kind) {
    const bool general = kind == GENERAL;
    const tile t = {tiles,
                    tiling,
                    &tiling->batch,
                    !general,
                    general ? tiles->labelling.by_value : kind == PLAIN_BY_VALUE,
                    general && tiles->indirect,
                    general ? tiling->lane_shift : SK_FULL_LANE_SHIFT,
                    0,
                    0,
                    0};
    return t;
}

SK_INLINE uint32_t tile_rows(const tile *t) { return THREADS >> t->lane_shift; }

SK_INLINE uint32_t row_lanes(const tile *t) { return 1u << t->lane_shift; }
SK_INLINE bool is_full_width(const tile *t) { return t->lane_shift == SK_FULL_LANE_SHIFT; }

// This thread's row within the tile, and its word within that row.
SK_INLINE uint32_t own_line(const tile *t) { return thread_index() >> t->lane_shift; }
SK_INLINE uint32_t own_place(const tile *t) { return thread_index() & (row_lanes(t) - 1); }

SK_INLINE bool is_folded(const tile *t) { return !t->plain && t->tiling->fold_factor; }
SK_INLINE uint32_t fold_of(const tile *t, uint32_t line) {
    return t->plain ? 0 : line * t->tiling->fold_factor >> 16;
}

// The tile, with the column and the rows of the fold that holds `line`.
SK_INLINE tile seen_from(const tile *t, uint32_t line) {
    tile seen = *t;
    if (!is_folded(t)) return seen;
    const uint32_t fold = fold_of(t, line), column = t->first_column + fold;
    const bool exists = fold < t->tiling->folds && column < t->tiling->columns.value;
    seen.column = exists ? column : t->first_column;
    seen.first_row = exists ? 0 - fold * (sk_id)t->tiling->rows : (sk_id)t->tiling->rows;
    return seen;
}

// A tile as this thread sees it.
SK_INLINE tile find_tile(const sk_tiles *tiles, uint32_t index, variant kind) {
    const sk_tiling *tiling = &tiles->only;
    if (kind == GENERAL) {
        FIND_TILING(tiling, tiles, first_tile, index);
        index -= tiling->first_tile;
    }
    tile t = tile_of_batch(tiles, tiling, kind);
    if (is_folded(&t)) {
        t.first_column = index * tiling->folds;
        return seen_from(&t, own_line(&t));
    }
    const uint32_t band = (uint32_t)sk_divide(index, &tiling->columns);
    t.first_row = (sk_id)band * tile_rows(&t);
    t.column = index - band * (uint32_t)tiling->columns.value;
    return t;
}

// The runs that a segment can hold, and the distance between segments in shared memory.
SK_INLINE uint32_t segment_runs(const tile *t) {
    return (t->by_value ? 32u : 16u) << t->lane_shift;
}
SK_INLINE uint32_t line_stride(const tile *t) { return segment_runs(t) + row_lanes(t); }

SK_INLINE sk_id row_id(const tile *t, sk_id index) {
    return (t->plain ? 0 : (sk_id)t->tiling->first_id) + index * (sk_id)t->tiling->row_ids.value;
}

SK_INLINE sk_id segment_id(const tile *t, sk_id index, uint32_t column) {
    return row_id(t, index) + (sk_id)column * segment_runs(t);
}

SK_INLINE sk_id image_id(const tile *t, sk_id image) {
    return row_id(t, image * (sk_id)t->batch->depth * (sk_id)t->batch->height);
}

SK_INLINE uint32_t line_of(const tile *t, uint32_t place) {
    return (place >> t->lane_shift) / (t->by_value ? 33u : 17u);
}

// The number of the run at `place` in the tile that holds row `index` and `column`.
SK_INLINE sk_id id_in_tile(const tile *t, sk_id index, uint32_t column, uint32_t place) {
    const uint32_t line = line_of(t, place);
    const sk_id first_row =
        (index & ~(sk_id)(tile_rows(t) - 1)) - fold_of(t, line) * (sk_id)t->tiling->rows;
    return segment_id(t, first_row + line, column) + place - line * line_stride(t);
}

// The same within this tile.
SK_INLINE sk_id id_at(const tile *t, uint32_t place) {
    const uint32_t line = line_of(t, place);
    const tile seen = seen_from(t, line);
    return segment_id(t, seen.first_row + line, seen.column) + place - line * line_stride(t);
}

SK_INLINE row row_at(const tile *t, sk_id index) {
    const sk_id plane = sk_divide(index, &t->tiling->height),
                image = sk_divide(plane, &t->tiling->depth);
    const row found = {index, image, plane - image * (sk_id)t->batch->depth,
                       index - plane * (sk_id)t->batch->height, index < (sk_id)t->tiling->rows};
    return found;
}

SK_INLINE row own_row(const tile *t) { return row_at(t, t->first_row + own_line(t)); }

SK_INLINE row neighbour_row(const tile *t, row r, sk_neighbour other) {
    const sk_id z = (sk_id)other.z, y = (sk_id)other.y;
    const row found = {r.index + (z - r.z) * (sk_id)t->batch->height + (y - r.y), r.image, z, y,
                       r.exists && other.exists};
    return found;
}

SK_INLINE const skerry_image_descriptor *descriptor_of(const sk_view *view, row r) {
    return (const skerry_image_descriptor *)view->data + r.image;
}

// An image ends where its input or its output does. A descriptor may leave its size at 0.
SK_INLINE int32_t common_length(int32_t input, int32_t output) {
    return input && output ? SK_MIN(input, output) : input | output;
}

SK_INLINE int64_t row_width(const tile *t, row r) {
    if (!r.exists) return 0;
    if (!t->indirect || t->tiles->alike) return t->batch->width;
    const skerry_image_descriptor *in = descriptor_of(&t->batch->input, r),
                                  *out = t->batch->output.data ? descriptor_of(&t->batch->output, r)
                                                               : in;
    if ((int64_t)r.y >= common_length(in->height, out->height)) return 0;
    return SK_MIN(common_length(in->width, out->width), t->batch->width);
}

SK_INLINE int64_t segment_x(const tile *t) { return (int64_t)t->column * SK_SEGMENT_PIXELS; }

// The width of the segment in any row of the batch, and in this one.
SK_INLINE int32_t column_width(const tile *t) {
    if (t->plain)
        return SK_MIN((int32_t)t->batch->width - (int32_t)segment_x(t), SK_SEGMENT_PIXELS);
    return (int32_t)SK_MIN(t->batch->width - segment_x(t), SK_SEGMENT_PIXELS);
}

SK_INLINE int32_t segment_width(const tile *t, row r) {
    if (!t->indirect) return r.exists ? column_width(t) : 0;
    return (int32_t)SK_MAX(SK_MIN(row_width(t, r) - segment_x(t), SK_SEGMENT_PIXELS), 0);
}

// The row must exist.
SK_INLINE char *pixel_address(const tile *t, const sk_view *view, row r, int64_t x) {
    if (t->plain && (view == &t->batch->input || view == &t->batch->output))
        return view->data + r.index * view->strides[SK_Y] +
               (view == &t->batch->input ? (uint32_t)x * view->strides[SK_X]
                                         : (uint32_t)x * (uint32_t)view->strides[SK_X]);
    char *start = t->indirect ? (char *)descriptor_of(view, r)->data +
                                    (int64_t)r.y * descriptor_of(view, r)->row_stride
                              : sk_row_address(view, r.image, r.z, r.y);
    return start + x * view->strides[SK_X];
}

SK_INLINE uint64_t input_at(const tile *t, row r, int64_t x) {
    const sk_labelling *labelling = &t->tiles->labelling;
    if (!t->plain && labelling->values.size)
        return sk_value_at(&labelling->values, pixel_address(t, &t->batch->views[SK_VALUES], r, x));
    const char *element = pixel_address(t, &t->batch->input, r, x);
    return sk_canonical(&labelling->rule, sk_load_bits(element, labelling->input_size));
}

SK_INLINE bool same_value(const sk_labelling *labelling, const char *a, const char *b) {
    if (labelling->input_size == 1) return labelling->rule.is_bool ? !*a == !*b : *a == *b;
    const uint32_t size = labelling->input_size;
    return sk_key(&labelling->rule, sk_load_bits(a, size), size) ==
           sk_key(&labelling->rule, sk_load_bits(b, size), size);
}
