// Comparing: a row of scores for each class of two images.
#pragma once

#include "ops/pairs/classes.h"
#include "ops/pairs/gaps.h"

// The back ends' parameters.
typedef struct {
    sk_row_layout layout;
    sk_matching matching;
    sk_distancing distancing;
} sk_scoring;

// Their record, which a GPU too leaves on the host.
typedef struct {
    uint64_t image, value;
    double dice, iou;
    sk_gaps gaps;
    uint64_t true_positives, false_positives, false_negatives;
    double f1, panoptic_quality;
} sk_scores;

skerry_status sk_score_on_host(sk_host_task *task);
skerry_status sk_score_on_gpu(sk_gpu_task *task);
