// Turns a face's labels into runs.
#include "blocks/faces.h"

#include "core/array.h"

sk_plane sk_plane_of(const skerry_array *array, const sk_box *box, int face) {
    int64_t strides[3];
    sk_three_strides(array, strides);
    const int axis = face / 2, down = sk_face_down(face), across = sk_face_across(face);
    return (sk_plane){(const char *)array->data +
                          (face % 2 ? sk_box_length(box, axis) - 1 : 0) * strides[axis],
                      sk_box_length(box, down),
                      sk_box_length(box, across),
                      strides[down],
                      strides[across],
                      (uint32_t)skerry_type_size(array->type)};
}

static const uint32_t *row_of(const sk_plane *labels, int64_t y) {
    return (const uint32_t *)(labels->data + y * labels->row_stride);
}

// With room for cutting those whose length would overflow.
SK_INLINE size_t count_runs(const sk_plane *labels, int64_t step) {
    size_t count = labels->height * (labels->width / UINT32_MAX);
    for (int64_t y = 0; y < labels->height; y++) {
        const uint32_t *row = row_of(labels, y);
        count += *row != 0;
        for (int64_t x = 1; x < labels->width; x++)
            count += (row[x * step] != row[(x - 1) * step]) & (row[x * step] != 0);
    }
    return count;
}

size_t sk_count_runs(const sk_plane *labels) {
    const int64_t step = labels->stride / labels->size;
    return step == 1 ? count_runs(labels, 1) : count_runs(labels, step);
}

void sk_list_runs(sk_fragment_set *set, int face, const sk_plane *labels, const sk_plane *values) {
    const int down = sk_face_down(face), across = sk_face_across(face);
    const int64_t width = labels->width, step = labels->stride / labels->size;
    const sk_labelling *labelling = &set->frame->labelling;
    for (int64_t y = 0; y < labels->height; y++) {
        const uint32_t *row = row_of(labels, y);
        const uint64_t first =
            (set->box.first[down] + y) * set->frame->shape[across] + set->box.first[across];
        for (int64_t x = 0, end; x < width; x = end) {
            const uint32_t label = row[x * step];
            const int64_t limit = SK_MIN(width, x + UINT32_MAX);
            for (end = x + 1; end < limit && row[end * step] == label;) end++;
            if (!label) continue;
            set->runs[face][set->run_counts[face]++] =
                (sk_face_run){first + x, (uint32_t)(end - x), label - 1};
            if (labelling->by_value)
                set->fragments[label - 1].key = sk_key_of(labelling, sk_plane_at(values, y, x));
        }
    }
}
