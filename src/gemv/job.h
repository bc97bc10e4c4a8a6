// What the host's loops and the kernel are given to multiply.
#pragma once

#include "core/basics.h"

// result = matrix @ vector. Strides are in bytes.
typedef struct {
    const char *matrix, *vector;
    char *result;
    int64_t rows, columns, row_stride, column_stride, vector_stride, result_stride;
    uint8_t size;   // of an element
    bool by_column; // the elements of a column lie closer together than those of a row
    // The rest is for the kernel, in which 2^sharing threads work on each row.
    uint8_t sharing;
    uint32_t first_block;
} sk_product;

enum {
    SK_GEMV_THREAD_BITS = 8,
    SK_GEMV_THREADS = 1 << SK_GEMV_THREAD_BITS,
    SK_GEMV_SHARED_BYTES = SK_GEMV_THREADS * 8,
    SK_LISTED_PRODUCTS = 48 // a kernel's argument holds 4 KiB
};

typedef struct {
    const void *more; // the products, if they do not fit in `listed`
    uint32_t count;
    uint32_t first_blocks[SK_LISTED_PRODUCTS]; // side by side, so that a search reads few lines
    sk_product listed[SK_LISTED_PRODUCTS];
} sk_gemv_job;

#ifndef SK_KERNEL_CODE
// A matrix that is not `by_column` needs a vector with no gaps. Negative strides are slow.
typedef void sk_host_product(const sk_product *product);
sk_host_product sk_multiply_float_portable, sk_multiply_float_avx2, sk_multiply_float_avx512;
sk_host_product sk_multiply_double_portable, sk_multiply_double_avx2, sk_multiply_double_avx512;
#endif
