/* Pairs of objects: which touch, which overlap, and how well two segmentations agree.
 *
 * These calls take integer or bool label images as they are, with 0 as the background. Each fills a
 * table that is sorted by its first columns. A batch has the column `image` before the others.
 * Labels are int64 in a table, or uint64 for images of that type. On a GPU the calls wait, to size
 * the table, and take their memory from the pool. docs/comparing.md defines the columns. */
#ifndef SKERRY_PAIRS_H
#define SKERRY_PAIRS_H

#include "table.h"

typedef struct {
    skerry_execution execution;
    int32_t ndim;         /* as in skerry_label_options */
    int32_t connectivity; /* likewise, but 0 means faces only */
    double spacing[3];    /* along each axis; 0 means 1 */
    int32_t spacing_axes; /* if not 0, images must have so many axes */
    uint64_t reserved[8]; /* must be zero */
} skerry_contacts_options;

/* A row for each two labels that are neighbours somewhere: `label_a` < `label_b`, the int64
 * `num_pairs` of neighbouring pixels, and the float64 `area` of the faces that they share. */
SKERRY_API skerry_status skerry_contacts(skerry_context *context, const skerry_array *labels,
                                         size_t count, skerry_table *table,
                                         const skerry_contacts_options *options);

typedef struct {
    skerry_execution execution;
    int32_t ndim;         /* as in skerry_label_options */
    uint64_t reserved[8]; /* must be zero */
} skerry_overlap_options;

/* A row for each label of `a` and label of `b` that share a pixel: `label_a`, `label_b`, the int64
 * `num_pixels`, and the float64 `iou` of the two whole objects. The types may differ. */
SKERRY_API skerry_status skerry_overlap(skerry_context *context, const skerry_array *a,
                                        const skerry_array *b, size_t count, skerry_table *table,
                                        const skerry_overlap_options *options);

typedef struct {
    skerry_execution execution;
    int32_t ndim, connectivity; /* as in skerry_label_options */
    double spacing[3];          /* along each axis; 0 means 1 */
    int32_t spacing_axes;       /* if not 0, images must have so many axes */
    bool instances;       /* each value is an object, and the whole foreground is the class 1 */
    double iou;           /* objects match above it; from 0.5 to below 1, and 0 means 0.5 */
    uint64_t reserved[8]; /* must be zero */
} skerry_compare_options;

/* A row for each class of either image: its `value`, the float64 `dice`, `iou`, `hausdorff`,
 * `hausdorff95` and `surface_distance`, the int64 `true_positives`, `false_positives` and
 * `false_negatives`, and the float64 `f1` and `panoptic_quality`. The types may differ, and `value`
 * is uint64 if either is. */
SKERRY_API skerry_status skerry_compare(skerry_context *context, const skerry_array *truths,
                                        const skerry_array *predictions, size_t count,
                                        skerry_table *table, const skerry_compare_options *options);

#endif
