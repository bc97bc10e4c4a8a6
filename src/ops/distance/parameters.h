// What a distance transform is asked for, and the whole numbers that it works in.
#pragma once

#include "image/batch.h"
#include "runs/labelling.h"

enum { SK_NEAREST = 2 }; // the operand

#define SK_LONGEST_AXIS (1 << 29)

// The cost where there is nothing to measure to. Adding any true cost does not overflow.
#define SK_NO_COST_OF(wide) ((int64_t)1 << ((wide) ? 62 : 30))

// A sweep works on so many rows at a time, or fewer, and may run that far past an axis's end.
enum { SK_MOST_BAND = 16 };

typedef enum {
    SK_DISTANCES,
    SK_GROWN,  // measures from the foreground, and copies its values
    SK_SHRUNK, // copies the input, less what is near another value
    SK_COSTS   // in the metric's own width
} sk_distance_result;

typedef enum {
    SK_FLOAT_ROOT,
    SK_DOUBLE_ROOT,
    SK_FLOAT_SQUARE,
    SK_DOUBLE_SQUARE,
    SK_WHOLE_SQUARE
} sk_number_form;

typedef struct {
    sk_labelling labelling;
    sk_distance_result result;
    double spacing[3]; // these two are for the caller's axes
    uint32_t wrap;
    bool border, is_signed;

    sk_number_form form;
    uint32_t output_size, index_size; // the second is 0 without `nearest`
    uint64_t greatest;                // of an integer type

    double radius;       // to grow or shrink by
    bool has_background; // otherwise what shrinks away takes the value of the nearest pixel
    uint64_t background;
} sk_distancing;

typedef struct {
    int64_t weights[SK_X + 1]; // the cost of one step along each axis
    double unit, root_unit;    // the squared distance of a cost of 1, and its root
    float float_root_unit;
    int64_t limit;   // greater costs than this need not be exact
    uint8_t borders; // as in a batch, but with axes of length 1
    bool wide;       // costs take 64 bits
} sk_metric;

SK_INLINE uint32_t sk_cost_size(const sk_metric *metric) { return metric->wide ? 8 : 4; }
