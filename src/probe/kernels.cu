// The kernels of the health check.
#include "device/grid.cuh"
#include "probe/kernels.h"

// Each thread hands its answer through shared memory to the one at the block's other end.
SK_INLINE void answer(const sk_answer_job *job) {
    uint32_t *handed = (uint32_t *)shared_memory();
    handed[SK_PROBE_THREADS - 1 - thread_index()] = sk_known_answer(thread_index());
    block_barrier();
    job->answers[grid_thread()] = handed[thread_index()] + block_index();
}

SK_INLINE void write_pattern(const sk_pattern_job *job) {
    for (uint64_t i = grid_thread(); i < job->count; i += grid_threads())
        job->words[i] = sk_pattern_word(0, i) ^ job->invert;
}

SK_INLINE void read_pattern(const sk_pattern_job *job) {
    unsigned long long count = 0, first = 0;
    for (uint64_t i = grid_thread(); i < job->count; i += grid_threads())
        if (job->words[i] != (sk_pattern_word(0, i) ^ job->invert) && !count++) first = i;
    if (!count) return;
    atomic_add(&job->wrong->count, count);
    atomic_min(&job->wrong->first, first);
}

SK_KERNEL(skerry_known_answer, sk_answer_job, SK_PROBE_THREADS, 8, answer(job))
SK_KERNEL(skerry_write_pattern, sk_pattern_job, SK_PROBE_THREADS, 8, write_pattern(job))
SK_KERNEL(skerry_read_pattern, sk_pattern_job, SK_PROBE_THREADS, 8, read_pattern(job))
