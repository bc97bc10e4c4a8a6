// Drops components by size, and fills holes. A component is dropped by clearing its root's bit.
#pragma once

#include "label/cuda/resolve.cuh"
#include "label/holes.h"

// Whether an area, which only grows, has already decided what becomes of its component. Skipping
// the rest spares a large component one contended atomic for each of its tiles.
SK_INLINE bool is_settled(const sk_settings *settings, sk_id area) {
    return settings->action == SK_WRITE_HOLES ? area >= ON_BORDER || area > settings->max_hole
                                              : !settings->largest && area >= settings->min_size;
}

// Adds the area of each tile's root to that of its true root.
SK_INLINE void gather_areas(const sk_job *job) {
    const sk_forest forest = job_forest(job, job->settings.by_value);
    sk_id *areas = (sk_id *)job->areas;
    FOR_GRID(word, job->ids / 32) {
        FOR_BITS(run, word, job->tile_roots[word] & ~job->roots.bits[word]) {
            const sk_id area = areas[run];
            sk_id *total = areas + jump_to_root(forest, run, *sk_entry(forest, run));
            if (is_settled(&job->settings, *(volatile sk_id *)total)) continue;
            if (area >= ON_BORDER)
                atomic_or(total, ON_BORDER);
            else
                atomic_add(total, area);
        }
    }
}

SK_INLINE void filter_roots(const sk_job *job) {
    const sk_settings *settings = &job->settings;
    FOR_GRID(word, job->ids / 32) {
        uint32_t kept = job->roots.bits[word];
        FOR_BITS(root, word, kept) {
            const sk_id area = ((const sk_id *)job->areas)[root];
            if (settings->action == SK_WRITE_HOLES ? is_settled(settings, area)
                                                   : area < settings->min_size)
                kept ^= 1u << root % 32;
            else if (job->rims)
                job->rims[root] = settings->background;
        }
        job->roots.bits[word] = kept;
    }
}

// ---- `largest`: a merge sort of the components, whose number only the GPU knows. ----

SK_INLINE void list_contenders(const sk_job *job) {
    const sk_settings *settings = &job->settings;
    FOR_GRID(word, job->ids / 32) {
        FOR_BITS(root, word, job->roots.bits[word]) {
            const origin first = trace_in_job(job, root);
            const uint64_t bits =
                settings->by_value ? input_at(&first.t, first.r, run_x(&first)) : 0;
            const sk_contender entry = {(uint64_t)first.t.stack->first_image + first.r.image,
                                        sk_key(&settings->rule, bits, settings->input_size),
                                        ((const sk_id *)job->areas)[root], root};
            const sk_id index = rank_of(&job->roots, root);
            job->contenders[index] = entry;
            ((sk_id *)job->orders[0])[index] = index;
        }
    }
    if (block_index() == 0 && thread_index() == 0)
        *job->contender_count = rank_of(&job->roots, (sk_id)job->ids);
}

// Merges neighbouring sorted stretches. Each entry finds its place by a search in the other one.
SK_INLINE void merge_contenders(const sk_job *job) {
    const uint64_t count = *job->contender_count, length = (uint64_t)1 << job->sort_pass;
    const sk_id *from = (const sk_id *)job->orders[job->sort_pass % 2];
    sk_id *to = (sk_id *)job->orders[1 - job->sort_pass % 2];
    if (length >= count) return;
    FOR_GRID(index, count) {
        const sk_contender own = job->contenders[from[index]];
        const uint64_t other = (index & ~(length - 1)) ^ length,
                       others = other < count ? SK_MIN(count - other, length) : 0;
        size_t ahead;
        SK_LAST_WHERE(ahead, others + 1,
                      sk_comes_first(&job->contenders[from[other + ahead - 1]], &own));
        to[(index & ~length) + ahead] = from[index];
    }
}

SK_INLINE void drop_contenders(const sk_job *job) {
    const uint64_t count = *job->contender_count, largest = job->settings.largest;
    uint32_t passes = 0;
    while ((uint64_t)1 << passes < count) passes++;
    const sk_id *order = (const sk_id *)job->orders[passes % 2];
    FOR_GRID(index, count) {
        const sk_contender *own = &job->contenders[order[index]];
        if (index >= largest && sk_compete(own, &job->contenders[order[index - largest]]))
            atomic_and(job->roots.bits + own->id / 32, ~(1u << own->id % 32));
    }
}

// ---- Holes ----

// A rim starts as the background, takes the first value that is seen, and drops the hole on seeing
// another.
SK_INLINE void look_at(const tile *t, sk_id root, sk_id image, int64_t z, int64_t y, int64_t x,
                       sk_u64 *last) {
    const sk_job *job = t->job;
    uint64_t bits;
    if (!sk_rim_value(t->stack, &job->settings, image, z, y, x, &bits) || bits == *last) return;
    *last = bits;
    const sk_u64 held =
        atomic_swap_if((sk_u64 *)job->rims + root, (sk_u64)job->settings.background, (sk_u64)bits);
    if (held != job->settings.background && held != bits)
        atomic_and(job->roots.bits + root / 32, ~(1u << root % 32));
}

// Visits every pixel of the tile's holes: to look at its neighbours, or else to fill it.
SK_INLINE void visit_holes(const sk_job *job, bool find_rims, variant kind) {
    const tile t = find_tile(job, block_index(), kind);
    const share own = resolve_tile(&t, &job->roots, AS_ROOT);
    const sk_settings *settings = &job->settings;
    const int64_t z = own.r.z, y = own.r.y;
    for (uint32_t rest = word_pieces(&own.word); rest; rest &= rest - 1) {
        const sk_id hole = shared_runs()[sk_run_at(&own.word, rest)];
        if (!hole) continue;
        const int64_t first = segment_x(&t) + 32 * own_place(&t) + lowest_bit_index(rest);
        const int64_t end = first + count_bits(piece_pixels(&own.word, rest));
        if (!find_rims) {
            const uint64_t fill = job->rims ? job->rims[hole - 1] : 1;
            for (int64_t x = first; x < end && fill != settings->background; x++)
                sk_store_bits(pixel_address(&t, &t.stack->output, own.r, x), settings->output_size,
                              fill);
            continue;
        }
        sk_u64 last = settings->background;
        const int sides = t.stack->depth > 1 ? 4 : 2;
        for (int64_t x = first - 1; x <= end; x++) {
            const bool inside = x >= first && x < end;
            NO_UNROLL
            for (int side = 0; side < (inside ? sides : 1); side++) {
                const int step = inside ? side % 2 * 2 - 1 : 0;
                look_at(&t, hole - 1, own.r.image, z + side / 2 * step, y + (1 - side / 2) * step,
                        x, &last);
            }
        }
    }
}
