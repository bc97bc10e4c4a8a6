// Labelling by flood fill, pixel by pixel. It shares nothing with the library.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int axes;
    int64_t shape[3], pixels;
    int connectivity; // along how many axes neighbours may differ
    uint32_t wrap;
} grid;

// `kinds` is 0 for background, and otherwise equal where pixels may connect. Returns the count.
int64_t flood_label(const grid *image, const int *kinds, int64_t *labels);

// Drops components and renumbers the rest. Returns the new count.
int64_t drop_components(const grid *image, const int *kinds, int64_t *labels, int64_t count,
                        int64_t min_size, int64_t largest);

// Gives each hole of at most `limit` pixels the kind that surrounds it.
void flood_holes(const grid *image, int *kinds, int64_t limit);

void coordinates_of(const grid *image, int64_t pixel, int64_t at[3]);
bool is_on_border(const grid *image, int64_t pixel);
