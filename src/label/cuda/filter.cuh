// Drops components by size. A component is dropped by clearing its root's bit.
#pragma once

#include "label/cuda/resolve.cuh"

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
