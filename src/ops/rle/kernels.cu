// Finds the changes of a batch. Neighbouring threads have neighbouring columns.
#include "device/sums.cuh"
#include "ops/rle/jobs.h"

typedef struct {
    sk_columns_of_pixels columns;
    uint32_t x, top;
    uint64_t image, place; // the second in the order of positions
} column_band;

SK_INLINE column_band find_band(const sk_rle_job *job, uint64_t index) {
    const uint32_t width = (uint32_t)sk_plane_shape_of(&job->batch).width,
                   x = take_digit(&index, width), band = take_digit(&index, job->bands);
    const column_band found = {sk_columns_of(&job->batch, (int64_t)index), x, band * SK_RLE_BAND,
                               index, job->first_band + (index * width + x) * job->bands + band};
    return found;
}

SK_INLINE uint64_t changes_in(const sk_rle_job *job, const column_band *band, uint32_t size) {
    enum { AT_ONCE = 16 };
    const uint32_t rows = (uint32_t)SK_MIN(band->columns.height - band->top, SK_RLE_BAND);
    const char *top = sk_pixel_at(&band->columns, band->top, band->x);
    uint64_t marks = 0,
             last = sk_class_before(&job->classing, &band->columns, band->top, band->x, size);
    NO_UNROLL
    for (uint32_t first = 0; first < rows; first += AT_ONCE) {
        uint64_t bits[AT_ONCE];
        uint32_t found = 0;
        UNROLL
        for (uint32_t i = 0; i < AT_ONCE; i++)
            bits[i] = sk_load_bits(top + SK_MIN(first + i, rows - 1) * band->columns.down, size);
        UNROLL
        for (uint32_t i = 0; i < AT_ONCE; i++) {
            const uint64_t own = sk_class_of_bits(&job->classing, bits[i], size);
            found |= (uint32_t)(own != last && first + i < rows) << i;
            last = own;
        }
        marks |= (uint64_t)found << first;
    }
    return marks;
}

SK_INLINE void mark_changes(const sk_rle_job *job) {
    FOR_GRID(index, job->count) {
        const column_band band = find_band(job, index);
        const uint64_t marks = SK_WITH_CONSTANT_SIZE(job->classing.size, changes_in, job, &band);
        job->marks[job->first_band + index] = marks;
        job->before.values[band.place] =
            count_bits((uint32_t)marks) + count_bits((uint32_t)(marks >> 32));
    }
}

SK_INLINE void put_changes(const sk_rle_job *job) {
    FOR_GRID(index, job->count) {
        uint64_t marks = job->marks[job->first_band + index];
        if (!marks) continue;
        const column_band band = find_band(job, index);
        sk_change *to = job->changes + sum_before(&job->before, band.place);
        for (uint32_t y = band.top; marks; y++, marks >>= 1) {
            if (!(marks & 1)) continue;
            const sk_change change = {sk_class_of(&job->classing,
                                                  sk_pixel_at(&band.columns, y, band.x),
                                                  job->classing.size),
                                      (uint32_t)(band.x * band.columns.height + y),
                                      (uint32_t)(job->batch.first_image + band.image)};
            *to++ = change;
        }
    }
}

SK_RLE_KERNELS(SK_ENTRY)
