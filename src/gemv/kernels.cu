// Any number of products in one launch. A block takes a few rows of one product, and its threads
// lie along whichever way the matrix runs in memory.
#include "device/primitives.cuh"
#include "gemv/job.h"

#include <math.h>

// What a thread loads of its row before it needs any of it.
enum { BYTES_IN_FLIGHT = 64 };

// It may step outside the array, where nothing is read.
SK_INLINE const char *advance(const char *address, int64_t step) {
    return (const char *)((uintptr_t)address + step);
}

// One thread's share of a row: `count` elements, `step` bytes apart, times the vector's.
#define DEFINE_DOT(name, real, multiply_add)                                                       \
    SK_INLINE real name(const char *row, int64_t step, const char *vector, int64_t vector_step,    \
                        int64_t count) {                                                           \
        enum { IN_FLIGHT = BYTES_IN_FLIGHT / sizeof(real) };                                       \
        real sum = 0;                                                                              \
        NO_UNROLL                                                                                  \
        for (; count > 0; count -= IN_FLIGHT) {                                                    \
            const int left = (int)SK_MIN(count, IN_FLIGHT);                                        \
            real elements[IN_FLIGHT];                                                              \
            UNROLL                                                                                 \
            for (int i = 0; i < IN_FLIGHT; i++, row = advance(row, step))                          \
                elements[i] = i < left ? load_constant((const real *)row) : 0;                     \
            UNROLL                                                                                 \
            for (int i = 0; i < IN_FLIGHT; i++, vector = advance(vector, vector_step))             \
                if (i < left)                                                                      \
                    sum = multiply_add(elements[i], load_constant((const real *)vector), sum);     \
        }                                                                                          \
        return sum;                                                                                \
    }

DEFINE_DOT(dot_floats, float, fmaf)
DEFINE_DOT(dot_doubles, double, fma)

// Constant steps become the offsets of loads, which spares the usual case its address arithmetic.
SK_INLINE double dot(const sk_product *p, int64_t row, uint32_t share) {
    const int64_t count = (p->columns - share + (1 << p->sharing) - 1) >> p->sharing;
    const char *elements = p->matrix + row * p->row_stride + share * p->column_stride;
    const char *vector = p->vector + share * p->vector_stride;
    const int64_t step = p->column_stride * (1 << p->sharing);
    const int64_t vector_step = p->vector_stride * (1 << p->sharing);
    const bool usual = step == WARP_LANES * p->size && vector_step == step;
    if (p->size == 4)
        return usual ? dot_floats(elements, 4 * WARP_LANES, vector, 4 * WARP_LANES, count)
                     : dot_floats(elements, step, vector, vector_step, count);
    return usual ? dot_doubles(elements, 8 * WARP_LANES, vector, 8 * WARP_LANES, count)
                 : dot_doubles(elements, step, vector, vector_step, count);
}

// These two give the total to the first of `sharers` threads.
SK_INLINE double add_in_warp(double sum, uint32_t sharers) {
    for (uint32_t distance = sharers / 2; distance; distance /= 2)
        sum += warp_read_real(sum, lane_index() ^ distance);
    return sum;
}

SK_INLINE double add_in_block(double sum, uint32_t sharers, uint32_t share, uint32_t spacing) {
    double *own = (double *)shared_memory() + thread_index();
    for (uint32_t distance = sharers / 2; distance; distance /= 2) {
        if (share >= distance && share < 2 * distance) *own = sum;
        block_barrier();
        if (share < distance) sum += own[distance * spacing];
    }
    return sum;
}

SK_INLINE void multiply_rows(const sk_product *p) {
    const uint32_t sharers = 1u << p->sharing, row_bits = SK_GEMV_THREAD_BITS - p->sharing;
    const uint32_t rows = 1u << row_bits, thread = thread_index();
    const uint32_t share = p->by_column ? thread >> row_bits : thread & (sharers - 1);
    const int64_t row = (int64_t)(block_index() - p->first_block) * rows +
                        (p->by_column ? thread & (rows - 1) : thread >> p->sharing);
    double sum = row < p->rows ? dot(p, row, share) : 0;
    sum = p->by_column || sharers > WARP_LANES
              ? add_in_block(sum, sharers, share, p->by_column ? rows : 1)
              : add_in_warp(sum, sharers);
    if (share || row >= p->rows) return;
    char *result = p->result + row * p->result_stride;
    if (p->size == 4)
        *(float *)result = (float)sum;
    else
        *(double *)result = sum;
}

SK_INLINE void multiply(const sk_gemv_job *job) {
    const sk_product *more = (const sk_product *)job->more;
    size_t index;
    if (more) {
        SK_LAST_WHERE(index, job->count, more[index].first_block <= block_index());
        multiply_rows(&more[index]);
    } else { // apart, so that these members are read as constants
        SK_LAST_WHERE(index, job->count, job->first_blocks[index] <= block_index());
        multiply_rows(&job->listed[index]);
    }
}

SK_KERNEL(skerry_multiply, sk_gemv_job, SK_GEMV_THREADS, 6, multiply(job))
