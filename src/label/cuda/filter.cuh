// Drops components by size. A component is dropped by clearing its root's bit.
#pragma once

#include "label/cuda/resolve.cuh"

// Whether an area, which only grows, has already decided what becomes of its component. Skipping
// the rest spares a large component one contended atomic for each of its tiles.
SK_INLINE bool is_settled(const sk_settings *settings, sk_id area) {
    return settings->action == SK_WRITE_HOLES ? area >= ON_BORDER || area > settings->max_hole
                                              : !settings->largest && area >= settings->min_size;
}

// Adds the area of each tile's root to that of its true root. A total that is read while others add
// to it is at most too low, which costs an addition that was not needed.
SK_INLINE void gather_areas(const sk_job *job) {
    const sk_forest forest = job_forest(job, job->settings.by_value);
    sk_id *areas = (sk_id *)job->areas;
    FOR_MARKED(run, word, job->ids / 32, job->tile_roots[word] & ~job->roots.bits[word]) {
        const sk_id area = areas[run];
        sk_id *total = areas + jump_to_root(forest, run, *sk_entry(forest, run));
        if (is_settled(&job->settings, *(volatile sk_id *)total)) continue;
        if (area >= ON_BORDER)
            atomic_or(total, ON_BORDER);
        else
            atomic_add(total, area);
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
