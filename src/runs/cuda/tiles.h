// What every kernel that works on runs is told: the tiling of each batch, and where scratch lies.
//
// A batch is treated as one tall image, with the links between its planes and images left out. A
// block takes a tile of it, and a thread one word of 32 pixels. Tiles are 8 words wide; a narrow
// batch has one column of taller tiles, 1, 2 or 4 words wide. A batch of only a few rows is
// folded: the lines of a tile hold its rows several times over, from consecutive columns.
//
// A row of a tile is a segment. Its runs are numbered from a base that is spaced for the worst
// case, so run numbers follow C order, and no count has to be summed to know them.
#pragma once

#include "core/divisor.h"
#include "device/scan.h"
#include "image/batch.h"
#include "runs/labelling.h"

enum {
    SK_FULL_LANE_SHIFT = 3,
    SK_SEGMENT_PIXELS = 32 << SK_FULL_LANE_SHIFT,
    SK_BYTE_MASK_WIDTH = 8 // rows this narrow store their masks in a byte
};

// The usual cases have kernels of their own, in which these are constants. "Plain" means one batch
// of evenly spaced rows, without gaps in the output, and with tiles of the full width.
typedef enum { PLAIN_BINARY, PLAIN_BY_VALUE, GENERAL } variant;

// Expands a list of kernels for each variant. By value, and so in the general variant too, shared
// memory limits a multiprocessor to 5 blocks. Wide indices have only the general one.
#ifdef SK_WIDE_IDS
#define SK_VARIANTS(LIST, X) LIST(X, _general, GENERAL, true, 5)
#else
#define SK_VARIANTS(LIST, X)                                                                       \
    LIST(X, _general, GENERAL, true, 5)                                                            \
    LIST(X, _binary, PLAIN_BINARY, false, 8) LIST(X, _by_value, PLAIN_BY_VALUE, true, 5)
#endif

// Bytes of shared memory: a word and a mark for each thread, sums for a scan, and an entry for each
// run. One spare entry a word spreads the rows over the banks.
#define SK_TILE_BYTES(wide, by_value)                                                              \
    (SK_SCAN_BYTES + SK_BLOCK_THREADS(wide) * ((wide) ? 32 + 4 + 8 * ((by_value) ? 33 : 17)        \
                                                      : 16 + 4 + 4 * ((by_value) ? 33 : 17)))

typedef struct {
    sk_image_batch batch;
    uint64_t rows;
    uint64_t first_id, first_mask_byte, first_edge;
    uint64_t row_bytes; // of a mask
    sk_divisor row_ids, columns, height, depth;
    uint32_t first_tile;
    uint32_t fold_factor;         // 2^16 / rows, rounded up; 0 unless the batch is folded
    uint32_t folds;               // columns that a tile holds
    uint32_t lane_shift;          // a tile is 1 << lane_shift words wide
    bool even_input, even_output; // rows are evenly spaced, and the output has no gaps within them
    uint8_t lanes_along;          // the axis along which the lanes of a warp read the input
} sk_tiling;

// It does not change once it is laid out.
typedef struct {
    sk_tiling only;
    const sk_tiling *list; // NULL if there is only one batch
    uint32_t batch_count, count;
    uint64_t ids, images; // `ids` is a multiple of 32
    sk_labelling labelling;
    bool indirect;     // views point to skerry_image_descriptors
    bool alike;        // and those all have the batch's height and width
    bool packed_first; // the input is not contiguous bytes, so a kernel of its own makes the masks
    bool zero_background; // and runs are linked; for bytes, that lets masks skip their comparisons
    bool aligned_bytes;   // the input is one batch of bytes, in whole words at multiples of 16

    uint8_t *foreground, *starts; // `starts` only by value
    uint8_t *equal_up; // by value, if planes are to be joined or the input is packed first
    uint8_t *equal_behind, *equal_ahead; // by value, if the input is packed first
    void *parent;                        // for each run
    uint16_t *edges;       // for each segment: the roots at its two ends, within the tile
    sk_ranks roots;        // a bit for each root that is kept; its rank makes this the relabel map
    uint32_t *values_seen; // NULL unless a volume by value may turn out to be a mask

    // NULL unless components are chosen.
    uint32_t *tile_roots; // the bits of `roots` before tiles are joined
    void *areas;          // for each run that is a root in its tile
} sk_tiles;

// Where each image's count goes. Any may be NULL.
typedef struct {
    int64_t *callers, *posted;
    uint32_t *narrow;
    bool from_zero; // the label 0 has a root too, which does not count; a stray mark gives -1
} sk_counts;
