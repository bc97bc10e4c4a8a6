// The passes over a block's own labels, as kernels.
#include "device/grid.cuh"

#include "blocks/jobs.h"

// A warp takes a stretch of one line.
SK_INLINE void find_peaks(const sk_peaks_job *job) {
    const uint64_t stretches = SK_CEIL_DIV(job->length, SK_PEAK_STRETCH);
    for (uint64_t stretch = grid_thread() / WARP_LANES; stretch < job->lines * stretches;
         stretch += grid_threads() / WARP_LANES) {
        const uint64_t line = stretch / stretches, first = stretch % stretches * SK_PEAK_STRETCH;
        const uint64_t end = SK_MIN(first + SK_PEAK_STRETCH, job->length);
        uint32_t peak = 0;
        for (uint64_t x = first + lane_index(); x < end; x += WARP_LANES) {
            const uint32_t label = job->labels[line * job->length + x];
            peak = SK_MAX(peak, label);
        }
        peak = warp_max(peak);
        if (peak && !lane_index()) atomic_max(&job->peaks[line], peak);
    }
}

SK_INLINE void gather_plane(const sk_gather_job *job) {
    const sk_plane *from = &job->from;
    for (int64_t i = (int64_t)grid_thread(); i < from->height * from->width;
         i += (int64_t)grid_threads())
        sk_store_bits(job->to + i * from->size, from->size,
                      sk_plane_at(from, i / from->width, i % from->width));
}

SK_INLINE void renumber(const sk_renumber_job *job) {
    for (uint64_t pixel = grid_thread(); pixel < job->pixels; pixel += grid_threads())
        sk_renumber_pixel(job, pixel, sk_output_at(job, pixel), job->size);
}

SK_KERNEL(skerry_find_peaks, sk_peaks_job, SK_PASS_THREADS, 8, find_peaks(job))
SK_KERNEL(skerry_gather_plane, sk_gather_job, SK_PASS_THREADS, 8, gather_plane(job))
SK_KERNEL(skerry_renumber, sk_renumber_job, SK_PASS_THREADS, 8, renumber(job))
