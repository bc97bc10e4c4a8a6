/* Results that are lists of lists, in flat arrays as Arrow lays them out. */
#ifndef SKERRY_RAGGED_H
#define SKERRY_RAGGED_H

#include "core.h"

enum { SKERRY_MAX_LEVELS = 5 };

/* Level 0 has the items. Each later level is int64 offsets, with one more than it has lists: list i
 * is the items or lists of the level before from offset i up to offset i + 1. The last level of a
 * call has a list for each image. If a level has too little room, the status is
 * SKERRY_ERROR_OVERFLOW and all `lengths` are set. */
typedef struct skerry_ragged {
    void *levels[SKERRY_MAX_LEVELS];
    int64_t capacities[SKERRY_MAX_LEVELS]; /* items or offsets that each has room for */
    int64_t lengths[SKERRY_MAX_LEVELS];    /* result: as many as are needed */
    /* Optional. Called once, with `lengths` set, to provide the levels and their `capacities`. */
    void (*reserve)(struct skerry_ragged *ragged);
    void *user;
    uint64_t reserved[8]; /* must be zero */
} skerry_ragged;

#endif
