// Distances by searching, and the watershed by sorting. They share nothing with the library.
#pragma once

#include "label/reference.h"

typedef struct {
    int64_t square; // INT64_MAX if there is nothing to measure to
    int64_t way[3]; // along each axis
} measured;

// For every pixel, the way to the nearest one of another kind, the earliest on a tie.
void search_distances(const grid *image, const int *kinds, const int64_t weights[3],
                      measured *found);

// The pixel that lies this way from another.
int64_t pixel_along(const grid *image, int64_t pixel, const int64_t way[3]);

typedef struct {
    const long double *heights;
    const int *kinds;       // 0 outside the mask, and otherwise equal where pixels connect
    const int64_t *markers; // NULL, or 0 for none
    double prominence,
        share; // a minimum stays if it is deeper than prominence + share * |its height|
} landscape;

// Gives each pixel its marker. Without markers, it gives the regions' numbers and their count.
int64_t flood_basins(const grid *image, const landscape *land, int64_t *labels);
