// What both passes over a block start with: labelling it on its own, and settling its fragments.
#pragma once

#include "blocks/block.h"
#include "blocks/fragments.h"
#include "core/memory.h"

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
