// Runs a kernel on the CPU, each of its threads a fiber, in a seeded random order.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// This many blocks are under way at once, which is also the limit of a cooperative launch.
enum { SIM_RESIDENT_BLOCKS = 4, SIM_MAX_BLOCK_THREADS = 1024 };

typedef void sim_kernel(const void *argument);

// Returns false if threads were left waiting at a barrier. Not for use by two threads at once.
bool sim_run_kernel(sim_kernel *kernel, const void *argument, uint32_t blocks, uint32_t threads,
                    size_t shared_bytes);

// What follows is for the running kernel.

typedef struct {
    uint32_t thread, block, blocks;
    void *shared;
} sim_position;

extern sim_position sim_here;

void sim_yield(void);

// Waits for the whole warp, and returns the value that each of its lanes passed.
const uint32_t *sim_warp_exchange(uint32_t value);

// Returns whether any thread of the block passed true.
bool sim_block_barrier(bool condition);

void sim_grid_barrier(void);
