// The columns that a region's sums cannot give. Passes over the painted labels fill their slots.
//
// The first compares each pixel's label with its neighbours', which gives bit masks that serve all
// components at once. So each is measured alone, whatever it touches.
#pragma once

#include "image/operation.h"
#include "shapes/job.h"

typedef struct {
    const sk_measuring *measuring;
    skerry_type intensity_type;
    bool faces_only;
    double crossing_weights[SK_DIRECTIONS];
} sk_shaping;

// For a measuring that has all its columns. `connectivity` is as in sk_labelling.
skerry_status sk_set_up_shapes(const sk_request *request, const sk_measuring *measuring,
                               uint32_t connectivity, sk_shaping *shaping);

// Whether an image's outlines are better traced from its runs, on the host.
bool sk_traces_runs(const sk_shaping *shaping, const sk_image_batch *image);

// Whether labels must be painted for its slots, given that.
bool sk_slots_need_labels(const sk_shaping *shaping, const sk_image_batch *image);

size_t sk_shape_mask_bytes(const sk_shaping *shaping, const sk_image_batch *batch);

// All memory is the site's. On the host the batch has one image, and the site's threads are exact.
skerry_status sk_fill_slots(const sk_site *site, const sk_shaping *shaping,
                            const sk_painted *painted, void *masks, void *regions, uint64_t rows);
