// Sweeps along two faces at once. Their runs are sorted, so the time is linear in their number.
#include "blocks/contacts.h"

#include "runs/forest.h"

typedef struct {
    const sk_fragment *fragments;
    sk_forest forest;
    const sk_face *there;
    size_t cursor; // where the previous search ended
} sweep;

static uint64_t end_of(const sk_face_run *run) { return run->first + run->length; }

// Unites a fragment with those of equal value in the pixels first..end-1 of the other face.
static void touch(sweep *at, uint32_t fragment, uint64_t first, uint64_t end) {
    const sk_face_run *runs = at->there->runs;
    const size_t count = at->there->count;
    while (at->cursor && end_of(&runs[at->cursor - 1]) > first) at->cursor--;
    while (at->cursor < count && end_of(&runs[at->cursor]) <= first) at->cursor++;
    for (size_t i = at->cursor; i < count && runs[i].first < end; i++) {
        const uint32_t other = at->there->fragments[runs[i].fragment];
        sk_id adopter;
        if (at->fragments[other].key == at->fragments[fragment].key)
            sk_unite(at->forest, fragment, other, &adopter);
    }
}

// Each row of `here` against the row of `there` that is `step` further down.
static void sweep_rows(sweep at, const sk_frame *frame, int face, const sk_face *here, int step) {
    const int down = sk_face_down(face), across = sk_face_across(face);
    const int64_t height = frame->shape[down], width = frame->shape[across];
    const bool diagonal = frame->labelling.connectivity > (step ? 2 : 1);
    const bool around = diagonal && frame->wrap >> across & 1;
    for (const sk_face_run *run = here->runs; run < here->runs + here->count; run++) {
        const int64_t x = (int64_t)run->first % width, end = x + run->length;
        sk_coordinate y = run->first / width + step;
        bool wrapped = false;
        if (!sk_wrap_into(&y, height, frame->wrap >> down & 1, &wrapped)) continue;
        const uint32_t fragment = here->fragments[run->fragment];
        const uint64_t row = y * width;
        touch(&at, fragment, row + SK_MAX(x - diagonal, 0), row + SK_MIN(end + diagonal, width));
        if (around && x == 0) touch(&at, fragment, row + width - 1, row + width);
        if (around && end == width) touch(&at, fragment, row, row + 1);
    }
}

void sk_unite_faces(const sk_fragment_set *set, uint32_t *parents, int axis, const sk_face *here,
                    const sk_face *there) {
    const int steps = set->frame->labelling.connectivity > 1;
    for (int step = -steps; step <= steps; step++)
        sweep_rows((sweep){set->fragments, {parents}, there}, set->frame, 2 * axis, here, step);
}
