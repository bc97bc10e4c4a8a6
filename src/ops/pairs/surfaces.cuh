// Marks the surfaces of a class, with a thread for each pixel.
#pragma once

#include "device/grid.cuh"

#include "ops/pairs/surfaces.h"

SK_INLINE bool is_member(const sk_rule *rule, const char *pixel, uint32_t size) {
    return sk_is_foreground(rule, sk_load_bits(pixel, size), size);
}

SK_INLINE bool is_on_surface(const sk_surfaces *job, int side, int64_t z, int64_t y, int64_t x,
                             uint32_t size) {
    const sk_image_batch *box = &job->box;
    const sk_view *view = &box->views[side];
    const sk_rule *rule = &job->members[side].rule;
    const char *pixel = sk_row_address(view, 0, z, y) + x * view->strides[SK_X];
    if (!is_member(rule, pixel, size)) return false;
    if (sk_is_border_row(box, z, y) || x == 0 || x == box->width - 1) return true;
    bool is_inner = true;
    UNROLL
    for (int axis = SK_Z; axis <= SK_X; axis++) {
        const int64_t stride = sk_axis_length(box, axis) > 1 ? view->strides[axis] : 0;
        is_inner &= is_member(rule, pixel - stride, size);
        is_inner &= is_member(rule, pixel + stride, size);
    }
    return !is_inner;
}

SK_INLINE void mark_surfaces(const sk_surfaces *job) {
    const sk_id width = (sk_id)job->box.width, height = (sk_id)job->box.height;
    FOR_GRID(pixel, (uint64_t)sk_image_pixels(&job->box)) {
        const sk_id row = (sk_id)pixel / width, z = row / height;
        UNROLL
        for (int side = SK_A; side < SK_SIDES; side++)
            job->marks[side][pixel] =
                SK_WITH_CONSTANT_SIZE(job->members[side].size, is_on_surface, job, side, z,
                                      row - z * height, (sk_id)pixel - row * width);
    }
}
