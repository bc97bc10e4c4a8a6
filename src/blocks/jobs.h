// What the passes over a block's own labels take. Those labels are uint32, with no gaps.
#pragma once

#include "device/module.h"
#include "image/element.h"

enum { SK_PASS_THREADS = SK_BLOCK_THREADS(false), SK_PEAK_STRETCH = 1024 };

// A verdict is a fragment's final label, or 0. It has this bit too if the component starts there.
#define SK_OWNER ((uint64_t)1 << 63)

typedef struct {
    const uint32_t *labels;
    uint64_t lines, length;
    uint32_t *peaks;
} sk_peaks_job;

typedef struct {
    const char *data;
    int64_t height, width;
    int64_t row_stride, stride; // in bytes
    uint32_t size;
} sk_plane;

SK_INLINE uint64_t sk_plane_at(const sk_plane *plane, int64_t y, int64_t x) {
    return sk_load_bits(plane->data + y * plane->row_stride + x * plane->stride, plane->size);
}

typedef struct {
    sk_plane from;
    char *to;
} sk_gather_job;

// The output may be the very memory of the labels.
typedef struct {
    const uint32_t *labels;
    const uint64_t *verdicts; // for each label, from 0
    char *output;
    uint64_t pixels, height, width;
    int64_t strides[3];
    uint32_t size;
} sk_renumber_job;

SK_INLINE char *sk_output_at(const sk_renumber_job *job, uint64_t pixel) {
    if (job->width == job->pixels) return job->output + (int64_t)pixel * job->strides[2];
    const uint64_t row = pixel / job->width;
    return job->output + (int64_t)(row / job->height) * job->strides[0] +
           (int64_t)(row % job->height) * job->strides[1] +
           (int64_t)(pixel % job->width) * job->strides[2];
}

SK_INLINE void sk_renumber_pixel(const sk_renumber_job *job, uint64_t pixel, char *to,
                                 uint32_t size) {
    sk_store_bits(to, size, job->verdicts[job->labels[pixel]] & ~SK_OWNER);
}
