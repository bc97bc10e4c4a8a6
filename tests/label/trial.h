// A seeded random call: its images, its options, and the reference's answer.
#pragma once

#include "backend.h"
#include "reference.h"

enum { MAX_ARRAYS = 14, MAX_SHADES = 6 };

// A value that images are drawn from.
typedef struct {
    uint64_t bits;
    long double value;
} shade;

typedef struct {
    buffer *image, *output;
    grid grid;
    int64_t images;
    uint8_t *shades; // for each element, its index in the palette
    int *kinds;
    int64_t *labels;
} trial_array;

typedef struct {
    skerry_label_options options;
    skerry_location where;
    skerry_type type;
    bool binary;
    shade palette[MAX_SHADES];
    int palette_size;
    size_t count;
    trial_array arrays[MAX_ARRAYS];
    skerry_array images[MAX_ARRAYS], outputs[MAX_ARRAYS];
    int64_t image_count, *counts;
} trial;

typedef enum { TO_LABEL, TO_MEASURE, TO_CLEAN, TO_COMPRESS } purpose;

// Runs `check` on many trials. SKERRY_TEST_TRIALS sets how many, and SKERRY_TEST_SEED the first.
void run_trials(purpose aim, void (*check)(trial *));

uint32_t random_below(uint32_t limit);
int make_palette(skerry_type type, shade palette[MAX_SHADES]);

// Gives every array an output of this type, in a random layout.
void add_outputs(trial *call, skerry_type type);
skerry_type random_label_type(void);

// Checks the outputs against the reference's labels, and `counts` against its counts.
void assert_labels(trial *call, const int64_t *counts);

// Fails, naming the trial's seed, unless the two agree within a relative tolerance.
void assert_same(const char *what, int64_t index, long double got, long double expected,
                 double tolerance);
