// How much memory the images of a run may take.
#pragma once

#include <stdint.h>

// `asked` is what --memory gave for the whole program, or 0. Call it once any GPU has started.
double find_budget(uint64_t asked);
