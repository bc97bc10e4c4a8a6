/* Labelling in blocks. */
#ifndef SKERRY_BLOCKS_H
#define SKERRY_BLOCKS_H

#include "label.h"

/* These calls label one image whose blocks lie in separate processes, or pass through memory one
 * after another. The result is that of skerry_label and skerry_measure on the whole image.
 *
 *   1. Summarise each block.
 *   2. Join summaries in pairs, in any tree, until one is left. Keep each join's seam.
 *   3. Number that summary, and split the numbering back through the seams.
 *   4. Finish each block with its own numbering.
 *
 * All that passes between the steps is packets: host memory with no pointers inside, which may be
 * copied to any address that is a multiple of 8. They are checked when read, and are for sending
 * rather than storing: only the same version of Skerry reads them. A call that fails leaves the
 * packets that it would have made untouched. */
typedef struct {
    void *data;
    size_t size;
} skerry_packet;

/* Frees a packet that Skerry made, and zeroes it. */
SKERRY_API void skerry_packet_free(skerry_packet *packet);

typedef struct {
    skerry_array image;         /* the block's pixels, on the host or a GPU; not empty */
    const int64_t *origin;      /* of its first pixel, along each axis of the whole image */
    const int64_t *whole_shape; /* of the whole image */
    bool measured;              /* whether a table is wanted; all blocks agree */
    /* 0, or the most host memory that any step for this block may allocate, its own table included.
     * The need depends on the pixels. Summarising fails with SKERRY_ERROR_MEMORY if it is more. */
    size_t memory_limit;
    uint64_t reserved[4]; /* must be zero */
} skerry_block;

/* Describes the block's faces, and counts the components that start in each of its rows. The
 * options are the same for all blocks, apart from `intensities`, which is this block's, and the
 * execution. A block runs on one device, takes no workspace, and waits. */
SKERRY_API skerry_status skerry_block_summarise(skerry_context *context, const skerry_block *block,
                                                skerry_packet *summary,
                                                const skerry_measure_options *options);

/* Makes the summary of the box that two boxes form. They share one whole face. */
SKERRY_API skerry_status skerry_block_join(const skerry_packet *first, const skerry_packet *second,
                                           skerry_packet *joined, skerry_packet *seam);

/* Takes the summary of the whole image. `count` is NULL, or receives the number of components. */
SKERRY_API skerry_status skerry_block_number(const skerry_packet *summary, skerry_packet *numbering,
                                             int64_t *count);

/* Turns the numbering of a joined box into those of its two parts. Either may be NULL. */
SKERRY_API skerry_status skerry_block_split(const skerry_packet *seam,
                                            const skerry_packet *numbering, skerry_packet *first,
                                            skerry_packet *second);

/* Reads the block again, which must not have changed, and writes its final labels. For a measured
 * block, `rows` receives the components that start in it, each measured whole. `labels` and `rows`
 * may be NULL. Labels on a GPU are written in stream order. */
SKERRY_API skerry_status skerry_block_finish(skerry_context *context, const skerry_block *block,
                                             const skerry_packet *numbering,
                                             const skerry_array *labels, skerry_packet *rows,
                                             const skerry_measure_options *options);

/* Fills a table in host memory from the rows of some or all blocks, in the order of labels. Of the
 * options it reads `spacing` and `unconnected`, which needs all blocks. With `min_size`, that must
 * be as it was in the other steps. */
SKERRY_API skerry_status skerry_block_table(const skerry_packet *rows, size_t count,
                                            skerry_table *table,
                                            const skerry_measure_options *options);

#endif
