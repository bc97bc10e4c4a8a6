// What a context keeps for each GPU that it has used.
#pragma once

#include "device/buffer.h"

typedef struct {
    CUmemoryPool pool;
    sk_buffer mailbox;
    CUevent posted;
} sk_gpu_state;

skerry_status sk_state_of(const sk_queue *queue, sk_gpu_state **state);
