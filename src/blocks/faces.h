// Reading the runs of a block's face from its own labels.
#pragma once

#include "blocks/fragments.h"

static inline uint64_t sk_key_of(const sk_labelling *labelling, uint64_t bits) {
    return labelling->by_value ? sk_key(&labelling->rule, sk_canonical(&labelling->rule, bits),
                                        labelling->input_size)
                               : 0;
}

// One face of an array that has the box's shape.
sk_plane sk_plane_of(const skerry_array *array, const sk_box *box, int face);

// The planes are on the host from here on.
size_t sk_count_runs(const sk_plane *labels);

// Fills the room that the set has for the face's runs, and notes their fragments' values.
void sk_list_runs(sk_fragment_set *set, int face, const sk_plane *labels, const sk_plane *values);
