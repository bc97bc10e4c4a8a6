// The entry points of the labelling kernels.
#include "label/cuda/compress.cuh"
#include "label/cuda/filter.cuh"
#include "label/cuda/holes.cuh"
#include "label/cuda/kernel_list.h"
#include "label/cuda/measure.cuh"
#include "label/cuda/paint.cuh"
#include "label/cuda/planes.cuh"

// All four steps in one launch, for inputs whose tiles are all resident at once. A barrier of the
// whole grid costs more than a short sum, so each block sums the chunks for itself, and for the
// smallest inputs the groups too.
SK_INLINE void label_at_once(const sk_job *job, variant kind) {
    if (WIDE_IDS) return; // never launched: such inputs are far too large
    label_tile(job, block_index(), kind);
    grid_barrier();
    join_own_borders(job, kind);
    grid_barrier();
    enum { OWN_CHUNKS = SK_OWN_GROUPS / THREADS };
    sk_ranks ranks = job->roots;
    uint32_t *chunks =
        (uint32_t *)((char *)shared_memory() + SK_TILE_BYTES(false, kind != PLAIN_BINARY));
    ranks.chunks = chunks;
    if (group_count(job) <= SK_OWN_GROUPS) {
        ranks.before = chunks + OWN_CHUNKS;
        if (thread_index() < OWN_CHUNKS) chunks[thread_index()] = 0;
        sum_counts(job, true, (sk_id *)ranks.before);
    } else {
        if (block_index() < chunk_count(job)) count_chunk(job, block_index());
        grid_barrier();
        sum_counts(job, false, (sk_id *)ranks.chunks);
    }
    paint_labels(job, &ranks, false, kind); // which passes a barrier before it needs the ranks
}

// Writes part of the list of stacks from the kernel's argument, which a graph can replay.
SK_INLINE void store_tilings(const sk_store_job *job) {
    for (uint32_t i = thread_index(); i < job->count * sizeof(sk_tiling) / sizeof(uint64_t);
         i += THREADS)
        ((uint64_t *)job->to)[i] = ((const uint64_t *)job->tilings)[i];
}

#define ENTRY_NAMED(name, argument, blocks, body)                                                  \
    SK_KERNEL(name, argument, THREADS, blocks, let_next_kernel_start();                            \
              wait_for_previous_kernel(); body)
#define ENTRY(name, argument, blocks, shared_bytes, body)                                          \
    ENTRY_NAMED(SK_SIZED(skerry_##name), argument, blocks, body)

SK_GENERAL_KERNELS(ENTRY)
#ifndef SK_WIDE_IDS
SK_PLAIN_KERNELS(ENTRY)
#endif
