// One thread's share of the stress: a context, and a case under way on each of two streams.
#pragma once

#include "skerry.h"

enum { STREAMS = 2 };

typedef struct worker worker;

// A failure of these ends the program.
worker *create_worker(int64_t most_pixels);
void destroy_worker(worker *self);

// Runs up to STREAMS cases at once, and returns how many did not give the CPU's result.
int run_cases(worker *self, uint64_t first_seed, int count);
