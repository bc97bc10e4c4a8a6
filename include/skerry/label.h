/* Connected components: labelling, measuring, cleaning and renumbering them. */
#ifndef SKERRY_LABEL_H
#define SKERRY_LABEL_H

#include "table.h"

/* ---- Labelling ---- */

typedef enum {
    SKERRY_MODE_DEFAULT = 0, /* by value; float arrays are refused unless a threshold is given */
    SKERRY_MODE_BINARY,      /* all values but the background count as one */
    SKERRY_MODE_BY_VALUE     /* touching elements of equal value connect */
} skerry_mode;

typedef enum {
    SKERRY_NUMBER_CONSECUTIVE = 0, /* 1..N in the order of first pixels; background is 0 */
    SKERRY_NUMBER_FIRST_PIXEL      /* the C-order index of the component's first pixel, as in NPP;
                                      needs `no_background` */
} skerry_numbering;

/* The bit of `wrap` for axis n of an image. As in Python, -1 is the last axis of each. */
#define SKERRY_AXIS(n) (1u << (n) % 32u)

typedef struct {
    skerry_execution execution;
    /* How many trailing axes make one image: 1, 2 or 3. Earlier axes index a batch of independent
     * images, each numbered from 1. 0 means all axes. */
    int32_t ndim;
    /* 4 or 8 in 2D; 6, 18 or 26 in 3D; or 1, 2, 3 as in scikit-image. 0 means all neighbours. */
    int32_t connectivity;
    skerry_mode mode;
    skerry_numbering numbering;
    skerry_scalar threshold;  /* foreground is `value > threshold`; implies binary */
    skerry_scalar background; /* unset means 0 */
    bool no_background;       /* label every element, apart from NaN */
    bool invert;              /* swap foreground and background; implies binary */
    uint32_t wrap;            /* the SKERRY_AXIS of each periodic axis */
    int64_t min_size;         /* drop components of fewer pixels, then renumber */
    int64_t largest;          /* keep this many of each value, the earlier on a tie; 0 keeps all */
    /* skerry_label and skerry_measure fill holes as skerry_clean does, then split, then drop. */
    int64_t fill_holes;
    bool split; /* cut components at their necks, by a watershed of their distances */
    /* For `split`, `keep` and distances, as in skerry_measure_options, which has its own. */
    int32_t spacing_axes;
    double spacing[3];
    /* How far a peak must rise above its pass to a higher one to make a piece, in the spacing's
     * unit. Unset means half the largest spacing plus 2% of the peak. */
    skerry_scalar prominence;
    /* Drop the components that do not meet all these, before `largest`. On a GPU the call then
     * waits, unless they only bound the size or leave out those that touch the border. */
    const skerry_condition *keep;
    size_t keep_count;
    /* For `keep`, as in skerry_measure_options, which has its own. */
    const skerry_array *intensities;
    /* NULL, or a name for each channel of either intensities, with commas between them. */
    const char *channel_names;
    /* NULL, or up to 256: filters and `fill_holes` act on these classes only. */
    const skerry_scalar *values;
    size_t value_count;
    uint64_t reserved[8]; /* must be zero */
} skerry_label_options;

/* Labels the connected components of `count` arrays of one type, which may differ in shape.
 *
 * labels[i] has the shape and location of images[i], does not overlap any image, and is int32,
 * uint32, uint16 or int64. `counts` is NULL, or receives the number of components of each image of
 * each array, in order. With `counts`, `labels` may be NULL.
 *
 * With arrays on a GPU, the work is queued on the stream and the call does not wait, unless
 * `counts` points to pageable host memory or an image could have more components than the label
 * type holds. Such a call is refused during graph capture. */
SKERRY_API skerry_status skerry_label(skerry_context *context, const skerry_array *images,
                                      const skerry_array *labels, size_t count, int64_t *counts,
                                      const skerry_label_options *options);

/* The workspace that skerry_label and skerry_measure need on a GPU. No data is read. */
SKERRY_API skerry_status skerry_label_workspace_size(const skerry_array *images, size_t count,
                                                     const skerry_label_options *options,
                                                     size_t *bytes);

/* Gives each pixel the size of its component, and 0 to the background and what is dropped. The type
 * of `sizes` is one that labels may have, and must hold the size of an image. On a GPU the call
 * waits as skerry_measure does. */
SKERRY_API skerry_status skerry_sizes(skerry_context *context, const skerry_array *images,
                                      const skerry_array *sizes, size_t count,
                                      const skerry_label_options *options);

/* ---- Measuring ---- */

typedef struct {
    skerry_label_options label;
    /* NULL, or an array like each image, all of one type. They may have one more, last axis, of up
     * to 1024 channels. */
    const skerry_array *intensities;
    double spacing[3]; /* pixel size along each axis of an image; 0 means 1 */
    bool moments;
    /* One row for each value, in rising order, as for an instance mask. An integer value is its own
     * label, which is uint64 if the images are. `min_size` then applies to whole rows. Any
     * label image numbers an image's rows from 1. */
    bool unconnected;
    int32_t
        spacing_axes; /* 0, or the number of axes that `spacing` is meant for, which is checked */
    const char *columns; /* NULL, or those to add to the default ones, as in "perimeter,solidity" */
    uint64_t reserved[8]; /* must be zero */
} skerry_measure_options;

/* Like skerry_label, and also fills `table`, with one row for each component in the order of images
 * and labels. `labels` may be NULL. If the table is too small, the
 * status is SKERRY_ERROR_OVERFLOW and `rows` is set. On a GPU the call waits until the number of
 * rows is known, and the columns are then filled in stream order. */
SKERRY_API skerry_status skerry_measure(skerry_context *context, const skerry_array *images,
                                        const skerry_array *labels, size_t count, int64_t *counts,
                                        skerry_table *table, const skerry_measure_options *options);

/* Names all the columns that skerry_measure would fill, with their types and no data.
 * `*column_count` is the room in `columns`, and then the number that there are, which may be more.
 */
SKERRY_API skerry_status skerry_measure_columns(const skerry_array *images, size_t count,
                                                const skerry_measure_options *options,
                                                skerry_column *columns, size_t *column_count);

/* ---- Cleaning ---- */

typedef struct {
    skerry_label_options label; /* its filters choose what is dropped */
    /* The largest hole to fill, after dropping: 0 for none, INT64_MAX for all. A hole is a
     * face-connected background region that reaches no border and touches only one value. */
    int64_t fill_holes;
    bool joint;           /* for the filters, classes connect as one: all, or those in `values` */
    uint64_t reserved[8]; /* must be zero */
} skerry_clean_options;

/* Copies each image to its output, with dropped components set to the background and holes filled.
 * Outputs have the images' type; in binary mode, or with a threshold or `invert`, they are
 * SKERRY_BOOL masks. They do not overlap any image. On a GPU the call waits only for `keep`,
 * `values` or `joint`. */
SKERRY_API skerry_status skerry_clean(skerry_context *context, const skerry_array *images,
                                      const skerry_array *outputs, size_t count,
                                      const skerry_clean_options *options);

SKERRY_API skerry_status skerry_clean_workspace_size(const skerry_array *images, size_t count,
                                                     const skerry_clean_options *options,
                                                     size_t *bytes);

/* ---- Compressing ---- */

typedef struct {
    skerry_execution execution;
    int32_t ndim; /* as in skerry_label_options */
    /* For arrays on a GPU: optional memory there, which receives the counts in 32 bits, as NPP
     * reports them. */
    uint32_t *counts32;
    /* Promises that each value is the C-order index of a pixel of its image, as
     * SKERRY_NUMBER_FIRST_PIXEL gives, which spares a GPU its hash tables. A GPU numbers them in
     * rising order from 0. If one is no such index, it writes no labels and every count is -1. */
    bool by_first_pixel;
    uint64_t reserved[8]; /* must be zero */
} skerry_compress_options;

/* Renumbers the values of integer images to 1..N in order of first appearance; 0 stays 0. The
 * arguments are as for skerry_label, except that labels[i] may be the very array images[i]. */
SKERRY_API skerry_status skerry_compress(skerry_context *context, const skerry_array *images,
                                         const skerry_array *labels, size_t count, int64_t *counts,
                                         const skerry_compress_options *options);

SKERRY_API skerry_status skerry_compress_workspace_size(const skerry_array *images, size_t count,
                                                        const skerry_compress_options *options,
                                                        size_t *bytes);

#endif
