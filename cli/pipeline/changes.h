// What cleaning has changed in an image.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double value;
    double share; // of its pixels, that it lost
} class_loss;

enum { MOST_NAMED_LOSSES = 12 };

typedef struct {
    int64_t removed, filled; // pixels
    // The classes that lost over a tenth, and the worst of them in order. A mask has one class.
    int heavy_losses;
    class_loss worst[MOST_NAMED_LOSSES];
    bool too_many_classes; // lost pixels for all of them to be followed
} image_changes;
