// Ragged results: sizing the caller's, and their way through host memory.
#pragma once

#include "image/backends.h"

// The results of consecutive images, with offsets from 0. Its levels follow it, each padded to
// whole words. A back end's records are the words of such parts, in the order of their images.
typedef struct {
    int64_t first_image;
    int64_t lengths[SKERRY_MAX_LEVELS];
} sk_ragged_part;

// Points `levels` to where they follow a part at `start`, which may be on a GPU or NULL. Returns
// the bytes of the whole part.
size_t sk_lay_out_part(const skerry_nesting *nesting, const int64_t *lengths, void *start,
                       void **levels);

// Makes a zeroed part the only one of some records.
skerry_status sk_make_part(const skerry_nesting *nesting, const sk_ragged_part *part,
                           sk_records *records, void **levels);

// Tells the caller's result its lengths, and checks that it has room.
skerry_status sk_size_ragged(skerry_ragged *ragged, const skerry_nesting *nesting,
                             const int64_t *lengths);

// Room for the results of a task's image, whose offsets start with their 0.
skerry_status sk_provide_levels(sk_host_task *task, const skerry_nesting *nesting,
                                const sk_ragged_part *part, void **levels);

// An image that no part has gets an empty list. `queue` is needed only for a result on a GPU.
skerry_status sk_fill_ragged(skerry_ragged *ragged, skerry_location location,
                             const skerry_nesting *nesting, int64_t images, const sk_records *parts,
                             const sk_queue *queue);
