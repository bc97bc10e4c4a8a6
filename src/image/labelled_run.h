// A plane's components as a list of runs.
#pragma once

#include "core/basics.h"

// Runs are listed in C order from index 1, between two of SK_NO_RUN. None has the label 0, and two
// with one label never abut.
typedef struct __attribute__((aligned(16))) {
    int32_t first, end, y;
    uint32_t label;
} sk_labelled_run;

enum { SK_MOST_LISTED_RUNS = 1 << 29, SK_NO_ROW = -2 };

#define SK_NO_RUN ((sk_labelled_run){.y = SK_NO_ROW})
