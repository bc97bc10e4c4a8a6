// What both passes over a block start with: labelling it on its own, and settling its fragments.
#pragma once

#include "blocks/fragments.h"
#include "blocks/pixels.h"
#include "core/memory.h"

// The arrays are at the site, and have the frame's number of axes.
typedef struct {
    sk_site site;
    const sk_frame *frame;
    sk_box box;
    const skerry_array *image, *output, *intensity; // the last two may be NULL
    size_t memory_limit;                            // 0 for none
} sk_block;

// It starts zeroed, apart from the block.
typedef struct {
    const sk_block *block;
    skerry_array labels; // the block's own
    sk_scratch on_host;  // their memory, unless it is the output's
    void *on_gpu;
    sk_fragment_set set;
    double charged; // bytes
} sk_local_labels;

skerry_status sk_label_locally(sk_local_labels *self, skerry_packet *summary);

// Call it whatever has happened. It passes `status` on like sk_queue_close.
skerry_status sk_release_local_labels(sk_local_labels *self, skerry_status status);
