// How much memory the images of a run may take.
#pragma once

#include "options/settings.h"

// What the library needs for each pixel, whatever the content: to label, for distances, to split.
enum { LIBRARY_BYTES = 11, DISTANCE_BYTES = 12, SPLIT_BYTES = 24 };

// `asked` is what --memory gave for the whole program, or 0. Call it once any GPU has started.
double find_budget(uint64_t asked);

// Fails because `what` needs more than there is. `remedy` says how slabs could help, if they can.
bool refuse_memory(const settings *asked, const char *what, double needed, double available,
                   const char *remedy);

// What the library needs for each pixel to choose by rows, or for columns that take further passes.
double row_bytes_a_pixel(const settings *asked);

// The size of a file whose own pages may stay in memory beside the pixels that are decoded from it.
// It is 0 for any other, and for NULL.
double decoded_file_bytes(const char *path);
