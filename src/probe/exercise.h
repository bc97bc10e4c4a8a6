// Running the health check's kernels. Each call fails with SKERRY_ERROR_NO_DEVICE where the kernels
// cannot be loaded.
#pragma once

#include "device/buffer.h"
#include "device/facts.h"

typedef struct {
    uint64_t tested, wrong, first_wrong; // answers; or bytes, words, and an offset in bytes
} sk_outcome;

skerry_status sk_run_known_answer(const sk_gpu_facts *facts, sk_outcome *outcome);

// Writes and reads back a pattern and its inverse, over much of the free memory.
skerry_status sk_run_memory_pattern(const sk_gpu_facts *facts, sk_outcome *outcome);
