// What both passes over a block start with: labelling it on its own, and settling its fragments.
#pragma once

#include "core/memory.h"
#include "label/blocks/block.h"
#include "label/blocks/roster.h"

// It starts zeroed, apart from the block.
typedef struct {
    const sk_block *block;
    skerry_array labels; // the block's own
    sk_scratch on_host;  // their memory, unless it is the output's
    void *on_gpu;
    sk_roster roster;
    double charged; // bytes
} sk_survey;

skerry_status sk_survey_block(sk_survey *self, skerry_packet *summary);

// Call it whatever has happened. It passes `status` on like sk_queue_close.
skerry_status sk_survey_end(sk_survey *self, skerry_status status);
