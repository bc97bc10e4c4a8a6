// Lays a terrain's scratch out.
#pragma once

#include "ops/watershed/steps.h"
#include "ops/watershed/terrain.h"

// The parents are placed by the caller, since they outlast the rest. Until the keys are made,
// `*spare` has room for `spare_size` bytes.
sk_terrain sk_lay_out_terrain(const sk_watershed *asked, const sk_image_batch *batch, bool wide,
                              sk_carver *space, size_t spare_size, void **spare);

// For the distance transform that makes the keys.
sk_image_batch sk_keys_as_output(const sk_terrain *t);

// Regions without markers are labelled by value, from their roots' indices.
sk_components sk_regions_by_root(const sk_watershed *asked, bool wide);
sk_image_batch sk_batch_of_roots(const sk_image_batch *batch, void *roots, bool wide);
