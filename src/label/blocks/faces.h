// Reading the runs of a block's face from its own labels.
#pragma once

#include "label/blocks/roster.h"

static inline uint64_t sk_key_of(const sk_settings *settings, uint64_t bits) {
    return settings->by_value
               ? sk_key(&settings->rule, sk_canonical(&settings->rule, bits), settings->input_size)
               : 0;
}

// One face of an array that has the box's shape.
sk_plane sk_plane_of(const skerry_array *array, const sk_box *box, int face);

// The planes are on the host from here on.
size_t sk_count_runs(const sk_plane *labels);

// Fills the room that the roster has for the face's runs, and notes their fragments' values.
void sk_list_runs(sk_roster *roster, int face, const sk_plane *labels, const sk_plane *values);
