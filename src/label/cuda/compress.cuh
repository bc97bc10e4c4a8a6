// Finds the first pixel of each value. Here a run number stands for a pixel, as it can by value.
//
// A pixel is a candidate if it differs from its left and upper neighbours. Each image gets a hash
// table of at least 1.5 slots for each candidate, which holds each value and the least pixel that
// has it. Those pixels are then ranked like roots.
#pragma once

#include "label/cuda/pack.cuh"
#include "label/cuda/rank.cuh"
#include "label/hash.h"

typedef struct {
    uint64_t first_slot, slots;
} dictionary;

SK_INLINE uint64_t all_candidates(const sk_job *job) {
    return rank_of(&job->candidates, (sk_id)job->ids);
}

// A warp searches for as long as its unluckiest lane, so the tables are kept sparse if they fit.
SK_INLINE uint64_t slots_for(const sk_job *job, uint64_t candidates) {
    return SK_SPARSE_SLOTS * all_candidates(job) <= job->slots ? SK_SPARSE_SLOTS * candidates
                                                               : candidates + candidates / 2;
}

SK_INLINE dictionary dictionary_of(const tile *t, sk_id image) {
    const sk_job *job = t->job;
    const uint64_t first = slots_for(job, rank_of_image(t, &job->candidates, image));
    const dictionary values = {
        first, slots_for(job, rank_of_image(t, &job->candidates, image + 1)) - first};
    return values;
}

SK_INLINE uint64_t used_slots(const sk_job *job) { return slots_for(job, all_candidates(job)); }

// Keeps the pixels of this thread's word whose value is their own index in the image.
SK_INLINE uint32_t own_names(const tile *t, row r, uint32_t pixels) {
    const int64_t first = segment_x(t) + 32 * own_place(t);
    const uint64_t index = ((uint64_t)r.z * t->stack->height + r.y) * row_width(t, r) + first;
    for (uint32_t rest = pixels; rest; rest &= rest - 1) {
        const uint32_t x = lowest_bit_index(rest);
        if (input_at(t, r, first + x) != index + x) pixels ^= 1u << x;
    }
    return pixels;
}

// The label of the pixel that `index` names. One outside the image is taken to name its last row.
SK_INLINE sk_id label_of_pixel(const tile *t, row r, sk_id index, sk_id width, sk_id roots_before) {
    const sk_id line = SK_MIN(index / width, (sk_id)(t->stack->depth * t->stack->height) - 1);
    const sk_id pixel =
        image_id(t, r.image) + line * (sk_id)t->tiling->row_ids.value + index % width;
    return rank_of(&t->job->roots, pixel) + 1 - roots_before;
}

SK_INLINE void mark_candidates(const sk_job *job) {
    const tile t = find_tile(job, block_index(), GENERAL);
    const share own = begin_share(&t);
    uint32_t *marks = shared_tile()->marks;
    marks[thread_index()] = 0;
    if (block_index() == 0 && thread_index() == 0) {
        if (!job->by_first_pixel) prepare_ranks(job, &job->candidates);
        prepare_ranks(job, &job->roots);
    }
    const packed masks = pack_word(&t, own.r, own.r.y);
    uint32_t candidates = value_starts(&t, &masks) & (own.r.y ? ~masks.equal_up : ~0u);
    if (job->by_first_pixel) candidates = own_names(&t, own.r, candidates);
    block_barrier();
    const uint32_t mark = own_line(&t) * line_marks(&t) + 32 * own_place(&t);
    const uint64_t shifted = (uint64_t)candidates << mark % 32;
    if ((uint32_t)shifted) atomic_or(&marks[mark / 32], (uint32_t)shifted);
    if (shifted >> 32) atomic_or(&marks[mark / 32 + 1], (uint32_t)(shifted >> 32));
    store_marks(&t, &own, job->by_first_pixel ? job->roots.bits : job->candidates.bits, NULL);
}

// The value 0 marks a free slot.
SK_INLINE void clear_dictionaries(const sk_job *job) {
    const uint64_t slots = used_slots(job);
    FOR_GRID(slot, slots) {
        job->values[slot] = 0;
        ((sk_id *)job->firsts)[slot] = SK_NO_ID;
    }
    FOR_GRID(word, job->ids / 32) job->roots.bits[word] = 0;
}

// The slot of a value. With `insert`, a free one is claimed for it if need be.
SK_INLINE uint64_t find_slot(const sk_job *job, const dictionary *values, sk_u64 value,
                             bool insert) {
    for (uint64_t at = sk_hash_slot(value, values->slots);;
         at = at + 1 < values->slots ? at + 1 : 0) {
        sk_u64 *slot = job->values + values->first_slot + at, held = *slot;
        if (insert && !held) held = atomic_swap_if(slot, (sk_u64)0, value);
        if (held == value || !held) return values->first_slot + at;
    }
}

// Each insertion waits for memory several times, so a small input gives its threads fewer pixels.
SK_INLINE void insert_candidates(const sk_job *job) {
    const uint32_t each = 1u << job->insert_shift;
    FOR_GRID(part, job->ids >> job->insert_shift) {
        const uint64_t from = part << job->insert_shift;
        FOR_BITS(pixel, from / 32,
                 job->candidates.bits[from / 32] & sk_first_pixels(each) << from % 32) {
            const origin at = trace_in_job(job, pixel);
            const dictionary values = dictionary_of(&at.t, at.r.image);
            sk_id *first =
                (sk_id *)job->firsts +
                find_slot(job, &values, input_at(&at.t, at.r, segment_x(&at.t) + at.rank), true);
            if (pixel < *first) atomic_min(first, pixel); // a stale load is only ever too high
        }
    }
}

SK_INLINE void mark_firsts(const sk_job *job) {
    const uint64_t slots = used_slots(job);
    FOR_GRID(slot, slots) {
        const sk_id first = ((const sk_id *)job->firsts)[slot];
        if (first != SK_NO_ID) atomic_or(job->roots.bits + first / 32, 1u << first % 32);
    }
}

// One warp renumbers a segment. It loads all the values first, so that the loads overlap.
SK_INLINE void compress_segment(const tile *t, row r) {
    enum { EACH = SK_SEGMENT_PIXELS / WARP_LANES };
    const sk_job *job = t->job;
    const int32_t width = segment_width(t, r), lane = (int32_t)lane_index();
    if (lane >= width) return;
    const int64_t input_step = WARP_LANES * t->stack->input.strides[SK_X],
                  output_step = WARP_LANES * t->stack->output.strides[SK_X];
    const char *input = pixel_address(t, &t->stack->input, r, segment_x(t) + lane);
    char *output = pixel_address(t, &t->stack->output, r, segment_x(t) + lane);
    uint64_t own[EACH];
    if (job->settings.input_size == 4 && !(((uintptr_t)input | input_step) & 3)) {
        UNROLL
        for (int i = 0; i < EACH; i++)
            own[i] =
                lane + i * WARP_LANES < width ? *(const uint32_t *)(input + i * input_step) : 0;
    } else {
        UNROLL
        for (int i = 0; i < EACH; i++)
            own[i] = lane + i * WARP_LANES < width
                         ? sk_load_bits(input + i * input_step, job->settings.input_size)
                         : 0;
    }
    if (job->by_first_pixel) {
        const sk_id roots_before = rank_of_image(t, &job->roots, r.image),
                    image_width = (sk_id)row_width(t, r);
        UNROLL
        for (int i = 0; i < EACH; i++) {
            const sk_id label = label_of_pixel(t, r, (sk_id)own[i], image_width, roots_before);
            own[i] = own[i] ? label : 0;
        }
    } else {
        const dictionary values = dictionary_of(t, r.image);
        UNROLL
        for (int i = 0; i < EACH; i++)
            if (own[i])
                own[i] = ((const sk_id *)job->firsts)[find_slot(job, &values, own[i], false)];
    }
    UNROLL
    for (int i = 0; i < EACH; i++)
        if (lane + i * WARP_LANES < width)
            sk_store_bits(output + i * output_step, job->settings.output_size, own[i]);
}

// Replaces each slot's first pixel by its label.
SK_INLINE void number_firsts(const sk_job *job) {
    const uint64_t slots = used_slots(job);
    FOR_GRID(slot, slots) {
        sk_id *first = (sk_id *)job->firsts + slot;
        if (*first == SK_NO_ID) continue;
        const origin at = trace_in_job(job, *first);
        *first = rank_of(&job->roots, *first) + 1 - rank_of_image(&at.t, &job->roots, at.r.image);
    }
}

// SK_COMPRESS_BLOCKS blocks share a tile.
SK_INLINE void paint_compressed(const sk_job *job) {
    const tile t = find_tile(job, block_index() / SK_COMPRESS_BLOCKS, GENERAL);
    const uint32_t warp = block_index() % SK_COMPRESS_BLOCKS * WARPS + thread_index() / WARP_LANES;
    for (uint32_t line = warp; line < tile_rows(&t); line += SK_COMPRESS_BLOCKS * WARPS)
        compress_segment(&t, row_at(&t, t.first_row + line));
    write_counts(job, &job->roots, GENERAL);
}
