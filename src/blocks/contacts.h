// Which runs of two facing faces touch.
#pragma once

#include "blocks/fragments.h"

typedef struct {
    const sk_face_run *runs;
    size_t count;
    const uint32_t *fragments; // the set's index for each that the runs name
} sk_face;

// Unites, in a forest of the set's fragments, those that touch across two faces normal to
// `axis`: straight, over edges and over corners, as far as the connectivity reaches.
void sk_unite_faces(const sk_fragment_set *set, uint32_t *parents, int axis, const sk_face *here,
                    const sk_face *there);
