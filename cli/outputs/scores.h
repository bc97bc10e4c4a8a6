// The scores of comparisons: their rows, as CSV and as a summary.
#pragma once

#include "options/sizes.h"

#include <stdio.h>

#include "skerry.h"

// In the order of the table's columns.
enum { DICE, IOU, HAUSDORFF, HAUSDORFF95, SURFACE_DISTANCE, SHAPE_SCORES };
enum { TRUE_POSITIVES, FALSE_POSITIVES, FALSE_NEGATIVES, OBJECT_COUNTS };
enum { F1, PANOPTIC_QUALITY, OBJECT_SCORES };

// One class of one image.
typedef struct {
    uint64_t value;
    double shape[SHAPE_SCORES];
    int64_t counts[OBJECT_COUNTS];
    double objects[OBJECT_SCORES];
    bool is_negative; // the value, which is then an int64_t
    int64_t image;    // in its file
} class_scores;

// Those of one file.
typedef struct {
    const char *path;
    class_scores *rows;
    size_t count;
    int64_t images; // 0 if it has failed
    bool is_batch;
    phrase unit; // of the distances; empty without a calibration
} case_scores;

// Calls skerry_compare on one image. `*rows` must be released with free(), also after a failure.
bool score_image(skerry_context *context, const skerry_array *truth, const skerry_array *prediction,
                 const skerry_compare_options *options, class_scores **rows, int64_t *count);

// One line's worth of words.
void print_scores(const class_scores *row, const char *unit, bool instances, FILE *stream);

void print_score_table(const case_scores *cases, size_t count, FILE *stream);

// A line for each class of all cases. It fails if memory runs out.
bool print_summary(const case_scores *cases, size_t count, bool instances, FILE *stream);
