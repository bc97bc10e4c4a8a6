// Random spacings whose squares are whole numbers, times a power of two.
#pragma once

#include "label/trial.h"

// Sets the call's spacing to `scale` times the roots of the weights.
static inline void draw_spacing(trial *call, double scale, int64_t weights[3]) {
    static const int64_t steps[][3] = {{1, 1, 1}, {1, 1, 1},    {5, 1, 1},        {2, 3, 1},
                                       {1, 2, 5}, {31, 100, 7}, {1009, 1013, 997}};
    const int64_t *chosen = steps[random_below(sizeof steps / sizeof *steps)];
    for (int axis = 0; axis < 3; axis++) {
        call->options.spacing[axis] = scale * (double)chosen[axis];
        weights[axis] = chosen[axis] * chosen[axis];
    }
}
