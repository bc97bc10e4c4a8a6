// Finds the first pixel of each value. Here a run number stands for a pixel, as it can by value.
//
// A pixel is a candidate if it differs from its left neighbour and those above. Each image gets a
// hash table of at least 1.5 slots for each candidate, which holds each value and the least pixel
// that has it. Those pixels are then ranked like roots.
//
// Under `by_first_pixel`, a value is the index of a pixel. Candidates then mark the pixels that
// they name, which needs no table, and the labels follow the order of the values, from 0 for the
// least.
#include "device/hash.cuh"
#include "ops/compress/jobs.h"
#include "runs/cuda/elements.cuh"
#include "runs/cuda/pack.cuh"
#include "runs/cuda/rank.cuh"
#include "runs/cuda/trace.cuh"

// A warp searches for as long as its unluckiest lane, so the tables are kept sparse if they fit.
SK_INLINE uint64_t slots_for(const sk_compress_job *job, uint64_t candidates) {
    return SK_SPARSE_SLOTS * total_bits(&job->candidates) <= job->firsts.slots
               ? SK_SPARSE_SLOTS * candidates
               : candidates + candidates / 2;
}

SK_INLINE hash_table table_of(const sk_compress_job *job, const tile *t, sk_id image) {
    const uint64_t first = slots_for(job, rank_of_image(t, &job->candidates, image));
    const hash_table values = {
        first, slots_for(job, rank_of_image(t, &job->candidates, image + 1)) - first};
    return values;
}

SK_INLINE uint64_t used_slots(const sk_compress_job *job) {
    return slots_for(job, total_bits(&job->candidates));
}

// The pixel of r's image that has this index. Past the image, it is the one after the last of all.
SK_INLINE sk_id named_pixel(const tile *t, row r, uint64_t index, sk_id width) {
    if (index >= (uint64_t)width * (uint64_t)(t->batch->depth * t->batch->height))
        return (sk_id)t->tiles->ids;
    const sk_id line = (sk_id)index / width;
    return image_id(t, r.image) + line * (sk_id)t->tiling->row_ids.value + (sk_id)index % width;
}

// A stale load can only show a pixel as unmarked.
SK_INLINE void mark_named_pixel(const tile *t, row r, uint64_t value, sk_id width) {
    const sk_id pixel = named_pixel(t, r, value, width);
    uint32_t *bits = t->tiles->roots.bits;
    if (!is_marked(bits, pixel)) atomic_or(bits + pixel / 32, 1u << pixel % 32);
}

SK_INLINE void mark_named_pixels(const tile *t, row r, uint32_t candidates, uint32_t nonzero) {
    const int32_t place = 32 * (int32_t)own_place(t);
    const sk_id width = (sk_id)row_width(t, r);
    if (~nonzero & sk_first_pixels(segment_width(t, r) - place)) mark_named_pixel(t, r, 0, width);
    for (uint32_t rest = candidates; rest; rest &= rest - 1)
        mark_named_pixel(t, r, input_at(t, r, segment_x(t) + place + lowest_bit_index(rest)),
                         width);
}

// The pixel at a place in the tile, where each thread has 32.
SK_INLINE uint64_t input_in_tile(const tile *t, uint32_t place, sk_id *image) {
    const uint32_t line = place / 32 >> t->lane_shift;
    const tile seen = seen_from(t, line);
    const row r = row_at(t, seen.first_row + line);
    *image = r.image;
    return input_at(&seen, r, segment_x(&seen) + place % (32 * row_lanes(t)));
}

SK_INLINE uint32_t *sifting_slot(uint64_t value) {
    const uint32_t hash = ((uint32_t)value ^ (uint32_t)(value >> 32)) * 0x9e3779b1u;
    return (uint32_t *)shared_runs() + hash / (0x100000000 / SK_SIFTING_SLOTS);
}

// Drops most of the candidates whose value occurs earlier in the tile, which spares the hash tables
// in noisy images. Where two values share a slot, the later one keeps all its candidates.
SK_INLINE uint32_t sift_candidates(const tile *t, row r, uint32_t candidates) {
    const int64_t first = segment_x(t) + 32 * own_place(t);
    for (uint32_t rest = candidates; rest; rest &= rest - 1)
        atomic_min(sifting_slot(input_at(t, r, first + lowest_bit_index(rest))),
                   32 * thread_index() + lowest_bit_index(rest));
    block_barrier();
    for (uint32_t rest = candidates; rest; rest &= rest - 1) {
        const uint64_t value = input_at(t, r, first + lowest_bit_index(rest));
        const uint32_t earliest = *sifting_slot(value);
        sk_id image;
        if (earliest != 32 * thread_index() + lowest_bit_index(rest) &&
            input_in_tile(t, earliest, &image) == value && image == r.image)
            candidates ^= rest & -rest;
    }
    return candidates;
}

SK_INLINE void mark_candidates(const sk_compress_job *job) {
    const tile t = find_tile(&job->tiles, block_index(), GENERAL);
    const share own = begin_share(&t);
    uint32_t *marks = shared_tile()->marks;
    marks[thread_index()] = 0;
    if (grid_thread() == 0 && !job->by_first_pixel) prepare_ranks(&job->candidates);
    for (uint32_t slot = thread_index(); slot < SK_SIFTING_SLOTS; slot += THREADS)
        ((uint32_t *)shared_runs())[slot] = ~0u;
    const packed masks = masks_of(&t, own.r, own.r.y, true);
    const uint32_t seen_above =
        masks.equal.straight | (masks.equal.behind & (own_place(&t) ? ~0u : ~1u)) |
        (masks.equal.ahead &
         sk_first_pixels(segment_width(&t, own.r) - 32 * (int32_t)own_place(&t))) >>
            1;
    uint32_t candidates = value_starts(&masks, own_place(&t)) & (own.r.y ? ~seen_above : ~0u);
    if (job->by_first_pixel) {
        mark_named_pixels(&t, own.r, candidates, masks.foreground);
        return;
    }
    enum { FEW = 3, NEARLY_ALL = 24 };
    const uint32_t count = count_bits(candidates);
    // The places of a folded tile are not in C order.
    const bool sifts = block_barrier_any(count > FEW && count < NEARLY_ALL) &&
                       !(is_folded(&t) && t.tiling->rows > 1);
    if (sifts) candidates = sift_candidates(&t, own.r, candidates);
    const uint32_t mark = own_line(&t) * line_marks(&t) + 32 * own_place(&t);
    const uint64_t shifted = (uint64_t)candidates << mark % 32;
    if ((uint32_t)shifted) atomic_or(&marks[mark / 32], (uint32_t)shifted);
    if (shifted >> 32) atomic_or(&marks[mark / 32 + 1], (uint32_t)(shifted >> 32));
    store_marks(&t, &own, job->candidates.bits, NULL);
}

SK_INLINE void clear_tables(const sk_compress_job *job) {
    const uint64_t slots = job->by_first_pixel ? 0 : used_slots(job);
    if (grid_thread() == 0) prepare_ranks(&job->tiles.roots);
    FOR_GRID(slot, slots) clear_slot(&job->firsts, slot);
    FOR_GRID(word, job->tiles.ids / 32) job->tiles.roots.bits[word] = 0;
}

// Each insertion waits for memory several times, so a small input gives its threads fewer pixels.
SK_INLINE void insert_candidates(const sk_compress_job *job) {
    const uint32_t each = 1u << job->insert_shift;
    FOR_GRID(part, job->tiles.ids >> job->insert_shift) {
        const uint64_t from = part << job->insert_shift;
        FOR_BITS(pixel, from / 32,
                 job->candidates.bits[from / 32] & sk_first_pixels(each) << from % 32) {
            const origin at = trace_in_tiles(&job->tiles, pixel);
            const hash_table values = table_of(job, &at.t, at.r.image);
            const uint64_t value = input_at(&at.t, at.r, segment_x(&at.t) + at.rank);
            sk_id *first = find_index(&job->firsts, &values, value, true);
            if (pixel < *first) atomic_min(first, pixel); // a stale load is only ever too high
        }
    }
}

SK_INLINE void mark_firsts(const sk_compress_job *job) {
    const uint64_t slots = used_slots(job);
    FOR_GRID(slot, slots) {
        const sk_id first = *index_at(&job->firsts, slot);
        if (first != SK_NO_ID) atomic_or(job->tiles.roots.bits + first / 32, 1u << first % 32);
    }
}

// Replaces each slot's first pixel by its label.
SK_INLINE void number_firsts(const sk_compress_job *job) {
    const sk_ranks *roots = &job->tiles.roots;
    const uint64_t slots = used_slots(job);
    FOR_GRID(slot, slots) {
        sk_id *first = index_at(&job->firsts, slot);
        if (*first == SK_NO_ID) continue;
        const origin at = trace_in_tiles(&job->tiles, *first);
        *first = rank_of(roots, *first) + 1 - rank_of_image(&at.t, roots, at.r.image);
    }
}

// What a thread needs to turn the values of one image into labels.
typedef struct {
    const sk_compress_job *job;
    row r;
    hash_table values;
    sk_id width, roots_before; // by first pixel
} lookup;

SK_INLINE lookup lookup_for(const sk_compress_job *job, const tile *t, row r) {
    lookup found = {job, r, {0, 0}, (sk_id)row_width(t, r), 0};
    if (job->by_first_pixel)
        found.roots_before = rank_of_image(t, &job->tiles.roots, r.image);
    else
        found.values = table_of(job, t, r.image);
    return found;
}

SK_INLINE sk_id look_up(const tile *t, const lookup *image, uint64_t value) {
    if (image->job->by_first_pixel)
        return rank_of(&t->tiles->roots, named_pixel(t, image->r, value, image->width)) -
               image->roots_before;
    if (!image->values.slots) return 0; // the input has changed
    return *find_index(&image->job->firsts, &image->values, value, false);
}

// Neighbours mostly share a value, so each turn looks up one, for all the elements that have it.
SK_INLINE void label_group(const tile *t, const lookup *image, const reader *in, const quad *values,
                           sk_id labels[GROUP]) {
    uint32_t left = 0;
    UNROLL
    for (int i = 0; i < GROUP; i++) {
        labels[i] = 0;
        if (!same_element(in, values->at[i], 0)) left |= 1u << i;
    }
    while (left) {
        const uint64_t value = left & 1   ? values->at[0]
                               : left & 2 ? values->at[1]
                               : left & 4 ? values->at[2]
                                          : values->at[3];
        const sk_id label = look_up(t, image, value);
        UNROLL
        for (int i = 0; i < GROUP; i++) {
            if (!same_element(in, values->at[i], value)) continue;
            labels[i] = label;
            left &= ~(1u << i);
        }
    }
}

// The lanes of a segment take neighbouring groups. The loop has only one load under way at a time,
// so the whole segment is prefetched.
SK_INLINE void compress_segment(const sk_compress_job *job, const tile *t, row r, reader in) {
    const lookup image = lookup_for(job, t, r);
    const uint32_t size = t->tiles->labelling.output_size;
    const int64_t stride = t->batch->output.strides[SK_X];
    char *output = pixel_address(t, &t->batch->output, r, segment_x(t));
    const bool whole_groups =
        in.whole_groups && size == 4 && stride == 4 && !((uintptr_t)output & 15);
    const int32_t first = GROUP * (int32_t)own_place(t), step = GROUP * (int32_t)row_lanes(t);
    for (int32_t x = first; x < in.width; x += step) prefetch(group_address(&in, x));
    NO_UNROLL
    for (int32_t x = first; x < in.width; x += step) {
        const quad values = load_group(&in, group_address(&in, x), x);
        sk_id labels[GROUP];
        label_group(t, &image, &in, &values, labels);
        if (whole_groups) {
            const uint4 block = {(uint32_t)labels[0], (uint32_t)labels[1], (uint32_t)labels[2],
                                 (uint32_t)labels[3]};
            store_once((uint4 *)(output + 4 * x), block);
            continue;
        }
        UNROLL
        for (int i = 0; i < GROUP; i++)
            if (x + i < in.width) sk_store_bits(output + (x + i) * stride, size, labels[i]);
    }
}

SK_INLINE void paint_compressed(const sk_compress_job *job) {
    const sk_tiles *tiles = &job->tiles;
    const tile t = find_tile(tiles, block_index(), GENERAL);
    const row r = own_row(&t);
    reader in = make_reader(&t, r);
    const alignment known = find_alignment(&in, 0);
    in.once = true;
    write_counts(tiles, &tiles->roots, &job->counts, GENERAL);
    if (!in.width || (job->by_first_pixel && has_stray_mark(&tiles->roots))) return;
    if (known.size == 4 && known.whole_groups)
        compress_segment(job, &t, r, assuming(in, 4, true));
    else if (known.size == 4)
        compress_segment(job, &t, r, assuming(in, 4, false));
    else
        compress_segment(job, &t, r, in);
}

SK_COMPRESS_KERNELS(SK_ENTRY)
