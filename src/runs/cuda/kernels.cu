// The entry points of the stages that work on runs.
#include "device/grid.cuh"
#include "runs/cuda/choose.cuh"
#include "runs/cuda/measure.cuh"
#include "runs/cuda/planes.cuh"

SK_INLINE void paint_labels(const sk_paint_job *job, const sk_ranks *ranks, bool once,
                            variant kind) {
    const tile t = find_tile(&job->tiles, block_index(), kind);
    const bool first_pixels = kind == GENERAL && job->first_pixels;
    const share own = resolve_tile(&t, ranks, first_pixels ? AS_FIRST_PIXEL : AS_LABEL);
    paint_resolved(&t, &own, once);
    write_counts(&job->tiles, ranks, &job->counts, kind);
}

// All four steps in one launch, for inputs whose tiles are all resident at once. A barrier of the
// whole grid costs more than a short sum, so each block sums the chunks for itself, and for the
// smallest inputs the groups too.
SK_INLINE void label_at_once(const sk_paint_job *job, variant kind) {
    if (WIDE_IDS) return; // never launched: such inputs are far too large
    const sk_ranks *roots = &job->tiles.roots;
    label_tile(&job->tiles, block_index(), kind);
    grid_barrier();
    join_own_borders(&job->tiles, kind);
    grid_barrier();
    enum { OWN_CHUNKS = SK_OWN_GROUPS / THREADS };
    sk_ranks ranks = *roots;
    uint32_t *chunks =
        (uint32_t *)((char *)shared_memory() + SK_TILE_BYTES(false, kind != PLAIN_BINARY));
    ranks.chunks = chunks;
    if (group_count(roots) <= SK_OWN_GROUPS) {
        ranks.before = chunks + OWN_CHUNKS;
        if (thread_index() < OWN_CHUNKS) chunks[thread_index()] = 0;
        sum_counts(roots, true, (sk_id *)ranks.before);
    } else {
        if (block_index() < chunk_count(roots)) count_chunk(roots, block_index());
        grid_barrier();
        sum_counts(roots, false, (sk_id *)ranks.chunks);
    }
    paint_labels(job, &ranks, false, kind); // which passes a barrier before it needs the ranks
}

// Writes part of the list of batches from the kernel's argument, which a graph can replay.
SK_INLINE void store_tilings(const sk_store_job *job) {
    for (uint32_t i = thread_index(); i < job->count * sizeof(sk_tiling) / sizeof(uint64_t);
         i += THREADS)
        ((uint64_t *)job->to)[i] = ((const uint64_t *)job->tilings)[i];
}

SK_RUNS_KERNELS(SK_ENTRY)
