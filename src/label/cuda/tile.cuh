// Where a block's tile lies, and how its threads reach pixels, masks and run numbers.
#pragma once

#include "label/cuda/loops.cuh"

// The entry of a run that is not a root of its tile is this, plus the root's place in the tile.
#define IN_TILE (SK_NO_ID - 0xffff)
enum { NO_EDGE = 0xffff };

// The usual cases have kernels of their own, in which these are constants. "Plain" means one stack
// of evenly spaced rows, without gaps in the output, and with tiles of the full width.
typedef enum { PLAIN_BINARY, PLAIN_BY_VALUE, GENERAL } variant;

typedef struct {
    uint32_t sums[SK_SCAN_BYTES / 4];
    sk_word words[THREADS];
    uint32_t marks[THREADS];
    // An entry for each run follows.
} tile_memory;

SK_INLINE tile_memory *shared_tile(void) { return (tile_memory *)shared_memory(); }
SK_INLINE sk_id *shared_runs(void) { return (sk_id *)(shared_tile() + 1); }

typedef struct {
    const sk_job *job;
    const sk_tiling *tiling;
    const sk_stack *stack;
    bool plain, by_value, indirect;
    uint32_t lane_shift;
    sk_id
        first_row; // the row of line 0; in a later fold, it counts back from that fold's first line
    uint32_t column, first_column; // of this fold, and of the first
} tile;

typedef struct {
    sk_id index; // in the stack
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

SK_INLINE sk_forest job_forest(const sk_job *job, bool by_value) {
    const sk_forest forest = {(sk_id *)job->parent, by_value ? 8u : 7u};
    return forest;
}

SK_INLINE sk_forest forest_of(const tile *t) { return job_forest(t->job, t->by_value); }

// Points a run at its root. While many threads do this, each step doubles the distance covered, so
// even a chain through every tile takes few. The stores race, but each names an ancestor.
SK_INLINE sk_id jump_to_root(sk_forest forest, sk_id run, sk_id up) {
    sk_id *entry = sk_entry(forest, run);
    for (sk_id above; (above = load_fresh(sk_entry(forest, up))) != up; up = above)
        store_fresh(entry, above);
    return up;
}

SK_INLINE sk_id divide(sk_id number, const sk_divisor *divisor) {
    if (WIDE_IDS) return number / divisor->value;
    const uint32_t high = (uint32_t)((uint64_t)number * divisor->magic >> 32);
    return (sk_id)(((uint64_t)high + number) >> divisor->shift);
}

// The last stack whose `member` is at most `value`.
#define FIND_TILING(found, job, member, value)                                                     \
    do {                                                                                           \
        size_t at = 0;                                                                             \
        if ((job)->list)                                                                           \
            SK_LAST_WHERE(at, (job)->stack_count, (uint64_t)(job)->list[at].member <= (value));    \
        (found) = (job)->list ? &(job)->list[at] : &(job)->only;                                   \
    } while (0)

// A tile of the stack that is still to be given its row and column.
SK_INLINE tile tile_of_stack(const sk_job *job, const sk_tiling *tiling, variant kind) {
    const bool general = kind == GENERAL;
    const tile t = {job,
                    tiling,
                    &tiling->stack,
                    !general,
                    general ? job->settings.by_value : kind == PLAIN_BY_VALUE,
                    general && job->settings.indirect,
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
SK_INLINE tile find_tile(const sk_job *job, uint32_t index, variant kind) {
    const sk_tiling *tiling = &job->only;
    if (kind == GENERAL) {
        FIND_TILING(tiling, job, first_tile, index);
        index -= tiling->first_tile;
    }
    tile t = tile_of_stack(job, tiling, kind);
    if (is_folded(&t)) {
        t.first_column = index * tiling->folds;
        return seen_from(&t, own_line(&t));
    }
    const uint32_t band = (uint32_t)divide(index, &tiling->columns);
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
    return row_id(t, image * (sk_id)t->stack->depth * (sk_id)t->stack->height);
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
    const sk_id plane = divide(index, &t->tiling->height), image = divide(plane, &t->tiling->depth);
    const row found = {index, image, plane - image * (sk_id)t->stack->depth,
                       index - plane * (sk_id)t->stack->height, index < (sk_id)t->tiling->rows};
    return found;
}

SK_INLINE row own_row(const tile *t) { return row_at(t, t->first_row + own_line(t)); }

SK_INLINE row neighbour_row(const tile *t, row r, sk_neighbour other) {
    const sk_id z = (sk_id)other.z, y = (sk_id)other.y;
    const row found = {r.index + (z - r.z) * (sk_id)t->stack->height + (y - r.y), r.image, z, y,
                       r.exists && other.exists};
    return found;
}

SK_INLINE const skerry_image_descriptor *descriptor_of(const sk_view *view, row r) {
    return (const skerry_image_descriptor *)view->data + r.image;
}

SK_INLINE int64_t row_width(const tile *t, row r) {
    if (!r.exists) return 0;
    if (!t->indirect || t->job->settings.alike) return t->stack->width;
    const skerry_image_descriptor *image = descriptor_of(&t->stack->input, r);
    return (int64_t)r.y < image->height ? SK_MIN(image->width, t->stack->width) : 0;
}

SK_INLINE int64_t segment_x(const tile *t) { return (int64_t)t->column * SK_SEGMENT_PIXELS; }

// The width of the segment in any row of the stack, and in this one.
SK_INLINE int32_t column_width(const tile *t) {
    if (t->plain)
        return SK_MIN((int32_t)t->stack->width - (int32_t)segment_x(t), SK_SEGMENT_PIXELS);
    return (int32_t)SK_MIN(t->stack->width - segment_x(t), SK_SEGMENT_PIXELS);
}

SK_INLINE int32_t segment_width(const tile *t, row r) {
    if (!t->indirect) return r.exists ? column_width(t) : 0;
    return (int32_t)SK_MAX(SK_MIN(row_width(t, r) - segment_x(t), SK_SEGMENT_PIXELS), 0);
}

// The row must exist.
SK_INLINE char *pixel_address(const tile *t, const sk_view *view, row r, int64_t x) {
    if (t->plain && view != &t->stack->intensity)
        return view->data + r.index * view->strides[SK_Y] +
               (view == &t->stack->input ? (uint32_t)x * view->strides[SK_X]
                                         : (uint32_t)x * (uint32_t)view->strides[SK_X]);
    char *start = t->indirect ? (char *)descriptor_of(view, r)->data +
                                    (int64_t)r.y * descriptor_of(view, r)->row_stride
                              : sk_row_address(view, r.image, r.z, r.y);
    return start + x * view->strides[SK_X];
}

SK_INLINE uint64_t input_at(const tile *t, row r, int64_t x) {
    return sk_load_bits(pixel_address(t, &t->stack->input, r, x), t->job->settings.input_size);
}

SK_INLINE bool same_value(const sk_settings *settings, const char *a, const char *b) {
    if (settings->input_size == 1) return *a == *b;
    const uint32_t size = settings->input_size;
    return sk_key(&settings->rule, sk_load_bits(a, size), size) ==
           sk_key(&settings->rule, sk_load_bits(b, size), size);
}

SK_INLINE bool has_byte_masks(const tile *t) {
    return !is_full_width(t) && t->tiling->row_bytes == 1;
}

SK_INLINE uint8_t *mask_address(const tile *t, uint8_t *masks, sk_id index, uint32_t place) {
    if (t->plain)
        return masks +
               (index * (uint32_t)t->tiling->row_bytes + (t->column * row_lanes(t) + place) * 4);
    return masks + t->tiling->first_mask_byte + index * t->tiling->row_bytes +
           ((size_t)t->column * row_lanes(t) + place) * 4;
}

SK_INLINE bool has_word(const tile *t, row r, uint32_t place) {
    return r.exists && 32 * (int32_t)place < column_width(t);
}

SK_INLINE uint32_t load_mask(const tile *t, uint8_t *masks, row r, uint32_t place) {
    if (!has_word(t, r, place)) return 0;
    const uint8_t *address = mask_address(t, masks, r.index, place);
    return has_byte_masks(t) ? *address : *(const uint32_t *)address;
}

SK_INLINE void store_mask(const tile *t, uint8_t *masks, row r, uint32_t place, uint32_t mask) {
    if (!has_word(t, r, place)) return;
    uint8_t *address = mask_address(t, masks, r.index, place);
    if (has_byte_masks(t))
        *address = (uint8_t)mask;
    else
        *(uint32_t *)address = mask;
}

// Completes the masks of the word that each lane holds of a segment. A run that crosses into the
// next tile counts as two.
SK_INLINE sk_word make_word(const tile *t, uint32_t foreground, uint32_t starts) {
    const uint32_t previous = warp_read_earlier(foreground, 1, row_lanes(t));
    const uint32_t west = sk_west_of(foreground, own_place(t) ? previous : 0);
    const sk_word word = {foreground, west, t->by_value ? starts : foreground & ~west, 0};
    return word;
}

SK_INLINE sk_word load_word(const tile *t, row r) {
    const uint32_t foreground = load_mask(t, t->job->foreground, r, own_place(t));
    return make_word(t, foreground,
                     t->by_value ? load_mask(t, t->job->starts, r, own_place(t)) : 0);
}

// Numbers the runs of a segment from `first`.
SK_INLINE sk_word number_word(const tile *t, sk_word word, sk_id first) {
    const uint32_t count = count_bits(word.starts);
    word.before = first - 1 + (warp_running_sum(count, row_lanes(t)) - count);
    return word;
}

// This thread's share of a tile. The lanes of a segment also take turns over its runs.
typedef struct {
    row r;
    sk_word word;   // numbered by place in the tile
    uint32_t first; // the place of the segment's first run
    uint32_t runs;  // in the segment
    sk_id id;       // of the segment's first run
    uint32_t turns; // that the warp's busiest lane needs; only while the tile is joined
} share;

SK_INLINE share begin_share(const tile *t) {
    const row r = own_row(t);
    const share own = {
        r, {0, 0, 0, 0}, own_line(t) * line_stride(t), 0, segment_id(t, r.index, t->column), 0};
    return own;
}

SK_INLINE void take_word(const tile *t, share *own, sk_word word) {
    own->word = word = number_word(t, word, own->first);
    const uint32_t through = (uint32_t)word.before + 1 + count_bits(word.starts) - own->first;
    own->runs = warp_read(through, row_lanes(t) - 1, row_lanes(t));
}

// The entry in the job's forest of one of the segment's runs.
SK_INLINE sk_id *own_entry(const tile *t, const share *own, uint32_t rank) {
    return sk_entry(forest_of(t), own->id + rank);
}

#define FOR_OWN_RUNS(rank, t, own)                                                                 \
    for (uint32_t rank = own_place(t); (rank) < (own)->runs; (rank) += row_lanes(t))

// How many pixels the last run of this thread's word continues into later words of the segment.
SK_INLINE uint32_t overhang(const tile *t, const sk_word *word) {
    const uint32_t breaks = sk_breaks(word), lead = breaks ? lowest_bit_index(breaks) : 32;
    const uint32_t later = row_lanes(t) - 1 - own_place(t);
    const uint32_t unbroken =
        lowest_bit_index(~(warp_ballot(!breaks) >> lane_index() >> 1) | 1u << later);
    const uint32_t last = warp_read(lead, own_place(t) + unbroken + 1, row_lanes(t));
    return 32 * unbroken + (unbroken < later ? last : 0);
}

// The length of the run that starts at the lowest bit of `starts`.
SK_INLINE uint32_t run_length(const sk_word *word, uint32_t starts, uint32_t beyond) {
    const uint32_t later_breaks = sk_breaks(word) & ~sk_through_lowest(starts);
    return (later_breaks ? lowest_bit_index(later_breaks) : 32 + beyond) - lowest_bit_index(starts);
}

// Marks have a bit for each run number of the tile, without the gaps between its segments.
SK_INLINE uint32_t line_marks(const tile *t) {
    return is_full_width(t) ? segment_runs(t) : (uint32_t)t->tiling->row_ids.value;
}

// Copies the marks to their place in a mask of all run numbers. A full-width segment is a whole
// number of words, which one warp marked; a narrow tile's numbers are contiguous.
SK_INLINE void store_marks(const tile *t, const share *own, uint32_t *bits, uint32_t *copy) {
    uint32_t mark = thread_index();
    sk_id id = row_id(t, t->first_row) + 32 * mark;
    bool exists =
        id < row_id(t, (sk_id)t->tiling->rows) && 32 * mark < tile_rows(t) * line_marks(t);
    if (is_full_width(t)) {
        warp_barrier();
        mark = own_line(t) * (segment_runs(t) / 32) + own_place(t);
        id = own->id + 32 * own_place(t);
        exists = own->r.exists && 32 * own_place(t) < segment_runs(t) &&
                 id < row_id(t, own->r.index + 1);
    } else {
        block_barrier();
    }
    if (!exists) return;
    bits[id / 32] = shared_tile()->marks[mark];
    if (copy) copy[id / 32] = shared_tile()->marks[mark];
}

// A run number, traced back to its stack and row.
typedef struct {
    tile t;
    row r;
    uint32_t rank; // within the segment
} origin;

SK_INLINE origin trace(const tile *stack, sk_id id) {
    origin found;
    found.t = *stack;
    found.r = row_at(stack, divide(id - (sk_id)stack->tiling->first_id, &stack->tiling->row_ids));
    const sk_id in_row = id - row_id(stack, found.r.index);
    found.t.column = (uint32_t)(in_row / segment_runs(stack));
    found.rank = (uint32_t)in_row & (segment_runs(stack) - 1);
    return found;
}

SK_INLINE origin trace_in_job(const sk_job *job, sk_id id) {
    const sk_tiling *tiling;
    FIND_TILING(tiling, job, first_id, id);
    const tile stack = tile_of_stack(job, tiling, GENERAL);
    return trace(&stack, id);
}

// The x of a run's first pixel.
SK_INLINE int64_t run_x(const origin *run) {
    const tile *t = &run->t;
    uint32_t rank = run->rank, previous = 0;
    for (uint32_t place = 0;; place++) {
        const uint32_t mask =
            load_mask(t, t->by_value ? t->job->starts : t->job->foreground, run->r, place);
        uint32_t starts = t->by_value ? mask : mask & ~sk_west_of(mask, previous);
        if (rank < count_bits(starts)) {
            while (rank--) starts &= starts - 1;
            return segment_x(t) + 32 * place + lowest_bit_index(starts);
        }
        rank -= count_bits(starts);
        previous = mask;
    }
}
