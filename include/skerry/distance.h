/* Exact Euclidean distances, and what is built on them: expanding, and the watershed. */
#ifndef SKERRY_DISTANCE_H
#define SKERRY_DISTANCE_H

#include "label.h"

/* ---- Distances ---- */

typedef struct {
    /* What is foreground, the periodic axes and the spacing. Whatever connects, splits or chooses
     * components is refused. */
    skerry_label_options label;
    bool squared;
    bool is_signed; /* the background gets the negative of its distance to the foreground */
    bool border;    /* what lies outside the image is background */
    /* NULL, or an int32 or int64 array for each of `images`, with one more, first axis: an entry
     * for each axis of an image. It receives the coordinates of the nearest pixel, the earliest on
     * a tie, or -1 if that is none of the image's. */
    const skerry_array *nearest;
    uint64_t reserved[8]; /* must be zero */
} skerry_distance_options;

/* Gives each foreground pixel its distance to the nearest pixel of another value, and the
 * background 0. Where there is none, it is infinite, or an integer type's maximum. Distances are
 * float32 or float64, and squares may be integers too. On a GPU the call does not wait. */
SKERRY_API skerry_status skerry_distance(skerry_context *context, const skerry_array *images,
                                         const skerry_array *distances, size_t count,
                                         const skerry_distance_options *options);

SKERRY_API skerry_status skerry_distance_workspace_size(const skerry_array *images, size_t count,
                                                        const skerry_distance_options *options,
                                                        size_t *bytes);

/* ---- Expanding ---- */

typedef struct {
    skerry_label_options label; /* as for distances */
    double distance;
    bool border;          /* for a negative distance: what lies outside the image is background */
    uint64_t reserved[8]; /* must be zero */
} skerry_expand_options;

/* Copies each image to an output of its type, in which each background pixel within `distance` has
 * the value of the nearest foreground pixel. A negative distance instead makes background of every
 * pixel that lies within that size of another value. On a GPU the call does not wait. */
SKERRY_API skerry_status skerry_expand(skerry_context *context, const skerry_array *images,
                                       const skerry_array *outputs, size_t count,
                                       const skerry_expand_options *options);

SKERRY_API skerry_status skerry_expand_workspace_size(const skerry_array *images, size_t count,
                                                      const skerry_expand_options *options,
                                                      size_t *bytes);

/* ---- Watershed ---- */

typedef struct {
    skerry_execution execution;
    int32_t ndim, connectivity; /* these and `wrap` are as in skerry_label_options */
    uint32_t wrap;
    double prominence;           /* without markers, only minima that are deeper have a region */
    const skerry_array *markers; /* NULL, or integers like each image; 0 is no marker */
    const skerry_array *masks;   /* NULL, or an array like each image; 0 leaves a pixel out */
    uint64_t reserved[8];        /* must be zero */
} skerry_watershed_options;

/* Gives each pixel the value of a marker that reaches it over the lowest pass, or 0. The labels'
 * type must hold all values of the markers' type. Without markers, they are as in skerry_label, and
 * a call on a GPU waits only where that one does. */
SKERRY_API skerry_status skerry_watershed(skerry_context *context, const skerry_array *heights,
                                          const skerry_array *labels, size_t count,
                                          const skerry_watershed_options *options);

SKERRY_API skerry_status skerry_watershed_workspace_size(const skerry_array *heights, size_t count,
                                                         const skerry_watershed_options *options,
                                                         size_t *bytes);

#endif
