// How much memory the images of a run may take.
#pragma once

#include <stdint.h>

// `asked` is what --memory gave for the whole program, or 0. Call it once any GPU has started.
double find_budget(uint64_t asked);

// The size of a file whose own pages may stay in memory beside the pixels that are decoded from it.
// It is 0 for any other, and for NULL.
double decoded_file_bytes(const char *path);
