/* Objects as polygons and as run-length codes. docs/outlines.md defines both.
 *
 * These calls take 2D images. On a GPU they wait, to size their results, and take their memory from
 * the pool. */
#ifndef SKERRY_OUTLINES_H
#define SKERRY_OUTLINES_H

#include "label.h"
#include "ragged.h"

/* The levels of outlines. The first four are GeoArrow's layout of multipolygons. */
enum {
    SKERRY_POINTS,   /* pairs of int32: x, then y */
    SKERRY_RINGS,    /* each ends with its first point */
    SKERRY_POLYGONS, /* an outer ring, and then those of its holes */
    SKERRY_OBJECTS,
    SKERRY_IMAGES
};

typedef struct {
    skerry_label_options label;
    /* Rings pass through the centres of the border pixels, as OpenCV's do, rather than along their
     * edges. It needs 8 neighbours. */
    bool centres;
    bool unconnected;     /* an object for each value, as in skerry_measure_options */
    uint64_t reserved[8]; /* must be zero */
} skerry_outlines_options;

/* Outlines the components that skerry_label would number, in their order. The levels are in the
 * images' location, and on a GPU are filled in stream order. */
SKERRY_API skerry_status skerry_outlines(skerry_context *context, const skerry_array *images,
                                         size_t count, skerry_ragged *outlines,
                                         const skerry_outlines_options *options);

/* The levels of run-length codes. */
enum { SKERRY_RLE_BYTES, SKERRY_RLE_CODES, SKERRY_RLE_IMAGES };

typedef struct {
    skerry_execution execution;
    int32_t ndim;            /* as in skerry_label_options */
    bool instances;          /* a code for each value but 0, in rising order */
    skerry_scalar threshold; /* the mask is `value > threshold`; floats need it */
    uint64_t reserved[8];    /* must be zero */
} skerry_rle_options;

/* Encodes each mask as the `counts` of COCO's compressed RLE, with no NUL after it. The levels are
 * in host memory, wherever the masks are. */
SKERRY_API skerry_status skerry_rle(skerry_context *context, const skerry_array *masks,
                                    size_t count, skerry_ragged *codes,
                                    const skerry_rle_options *options);

#endif
