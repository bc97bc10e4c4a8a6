// What the host tells the labelling kernels: the tiling of each stack, and where scratch lies.
//
// A stack is treated as one tall image, with the links between its planes and images left out. A
// block takes a tile of it, and a thread one word of 32 pixels. Tiles are 8 words wide; a narrow
// stack has one column of taller tiles, 1, 2 or 4 words wide. A stack of only a few rows is
// folded: the lines of a tile hold its rows several times over, from consecutive columns.
//
// A row of a tile is a segment. Its runs are numbered from a base that is spaced for the worst
// case, so run numbers follow C order, and no count has to be summed to know them.
#pragma once

#include "label/columns.h"
#include "label/cuda/ranking.h"
#include "label/stack.h"

enum {
    SK_FULL_LANE_SHIFT = 3,
    SK_SEGMENT_PIXELS = 32 << SK_FULL_LANE_SHIFT,
    SK_BYTE_MASK_WIDTH = 8,  // rows this narrow store their masks in a byte
    SK_RANK_GROUP = 128,     // bits that share an entry of sk_ranks.before
    SK_OWN_GROUPS = 2304,    // as many of those entries as a block works out for itself
    SK_BORDER_PAIRS = 256,   // slots for the pairs of roots that meet at a tile's top
    SK_PLANE_PAIRS = 2048,   // and for those that meet behind it
    SK_SPARSE_SLOTS = 6,     // for each candidate, in a hash table with room to spare
    SK_PATCH_SLOTS = 64,     // components that a tile measures in shared memory
    SK_SIFTING_SLOTS = 1024, // values whose first candidate a tile remembers
    SK_STORED_STACKS = 12    // as many as fit in a kernel's argument
};

// 64-bit run numbers take twice the shared memory, so their tiles are half as tall.
#define SK_BLOCK_THREADS(wide) ((wide) ? 128 : 256)

// Bytes of shared memory: a word and a mark for each thread, sums for a scan, and an entry for each
// run. One spare entry a word spreads the rows over the banks.
#define SK_SCAN_BYTES 128
#define SK_TILE_BYTES(wide, by_value)                                                              \
    (SK_SCAN_BYTES + SK_BLOCK_THREADS(wide) * ((wide) ? 32 + 4 + 8 * ((by_value) ? 33 : 17)        \
                                                      : 16 + 4 + 4 * ((by_value) ? 33 : 17)))
#define SK_PAIR_BYTES(slots) (16 + (slots) * (8 + 2))
#define SK_PATCH_BYTES(shaded) (SK_PATCH_SLOTS * (48 + ((shaded) ? sizeof(sk_shades) : 0)))

// For numbers below 2^32, dividing is multiplying by (2^32 + magic) / 2^(32 + shift).
typedef struct {
    uint64_t value;
    uint32_t magic, shift;
} sk_divisor;

typedef struct {
    sk_stack stack;
    uint64_t rows;
    uint64_t first_id, first_mask_byte, first_edge;
    uint64_t row_bytes; // of a mask
    sk_divisor row_ids, columns, height, depth;
    uint32_t first_tile;
    uint32_t lane_shift;          // a tile is 1 << lane_shift words wide
    uint32_t folds;               // columns that a tile holds
    uint32_t fold_factor;         // 2^16 / rows, rounded up; 0 unless the stack is folded
    bool even_input, even_output; // rows are evenly spaced, and the output has no gaps within them
    uint8_t lanes_along;          // the axis along which the lanes of a warp read the input
} sk_tiling;

// A bit for each run number, and running counts that say how many bits are set before any one.
typedef struct {
    uint32_t *bits;
    uint32_t *before; // for each group, within its chunk of one block's groups
    void *chunks;     // for each chunk, as a run number
} sk_ranks;

typedef struct {
    sk_tiling only;
    const sk_tiling *list; // NULL if there is only one stack
    uint32_t stack_count, tiles;
    uint64_t ids, images; // `ids` is a multiple of 32
    sk_settings settings;
    bool packed_first; // the input is not contiguous bytes, so a kernel of its own makes the masks
    bool zero_background; // and runs are wanted; for bytes, that lets masks skip their comparisons
    bool aligned_bytes;   // the input is one stack of bytes, in whole words at multiples of 16

    uint8_t *foreground, *starts; // `starts` only by value
    uint8_t *equal_up; // by value, if planes are to be joined or the input is packed first
    uint8_t *equal_behind, *equal_ahead; // by value, if the input is packed first
    void *parent;                        // for each run
    uint16_t *edges; // for each segment: the roots at its two ends, within the tile
    sk_ranks roots;
    uint32_t *ticket;                // counts the blocks that have finished ranking
    uint32_t *values_seen;           // NULL unless a volume by value may turn out to be a mask
    int64_t *counts, *posted_counts; // the caller's, and the host's own; either may be NULL

    uint32_t *counts32;

    // For size filters and holes.
    uint32_t *tile_roots; // the bits of `roots` before tiles are joined
    void *areas;          // for each run that is a root in its tile
    uint64_t *rims;       // for each root: the value that its hole touches

    // For `largest`, and for tables with a row for each value.
    sk_contender *contenders;
    uint64_t *contender_count;
    void *orders; // two entries for each contender: a hash table, or the two orders of a sort
    uint32_t sort_pass;
    uint32_t heats; // into which an election splits each group of contenders; 0 for a sort
    bool sampling;  // each thread enters only one contender

    // For compress: pixels that could be a value's first, and a hash table over them.
    bool by_first_pixel; // then a value names its first pixel, and none of these is needed
    sk_ranks candidates;
    sk_u64 *values;
    void *firsts; // NULL if each fits in the upper half of its value, which spares a cache miss
    uint64_t slots;
    uint32_t insert_shift; // a thread inserts the candidates among 1 << insert_shift pixels

    void *regions;
    uint64_t region_capacity; // with more components than this, nothing is measured
} sk_job;

typedef struct {
    sk_job job;
    sk_columns columns;
    uint64_t rows;
    bool by_value; // a row for each value, in the order of the sorted contenders
} sk_table_job;

typedef struct {
    sk_tiling *to;
    uint32_t count;
    sk_tiling tilings[SK_STORED_STACKS];
} sk_store_job;
