// A scenario is a use of public calls whose results depend only on the scene's inputs.
#pragma once

#include "skerry.h"

enum { IMAGES = 2, HEIGHT = 8, WIDTH = 40, PIXELS = IMAGES * HEIGHT * WIDTH };
enum { REALS = 1 << 18, FEW_REALS = 1 << 11 };

// The data lies in the scene's location, so on a GPU a scenario only takes addresses in it.
typedef struct {
    uint32_t labels[IMAGES][HEIGHT][WIDTH];
    int64_t sizes[PIXELS];
    int32_t points[5 * PIXELS][2];
    int64_t offsets[SKERRY_MAX_LEVELS - 1][PIXELS];
    float products[REALS / 256];
    uint32_t counts[IMAGES];
} outputs;

typedef struct {
    uint8_t images[IMAGES][HEIGHT][WIDTH]; // of the values 0 to 2
    uint32_t values[IMAGES][HEIGHT][WIDTH];
    skerry_image_descriptor descriptors[2]; // for scenarios to fill
    float reals[REALS];                     // small whole numbers, so that products do not round
} inputs;

// Results that calls deliver on the host.
typedef struct {
    int64_t counts[IMAGES], sizes[PIXELS], numbers[8];
    double total;
} answers;

typedef struct {
    skerry_context *context;
    skerry_execution execution;
    skerry_location where;
    int64_t reals; // how many to use: enough for several threads, or few for a simulated GPU
    inputs *in;
    outputs *out;
    answers *answer;
} scene;

// Sets of places: see main.c.
enum { HOST = 1, GPU = 2, STAGED = 4, LISTS = 8, REPORTS = 16 };
enum { ANYWHERE = HOST | GPU | STAGED | LISTS };

typedef struct {
    const char *name;
    skerry_status (*run)(scene *s); // it leaves nothing allocated, outside the context
    uint64_t places;
    const char *calls;      // without "skerry_", and with a space after each
    bool may_ignore_faults; // of the driver, while it frees memory or asks for what is optional
} scenario;

#define SCENARIO(function, ...)                                                                    \
    { #function, function, __VA_ARGS__ }

// Each ends with a zeroed entry.
extern const scenario library_scenarios[], block_scenarios[], npp_scenarios[], report_scenarios[];
