// skerry_gemv: cuts products into bands of rows, and runs bundles of those.
#include "core/array.h"
#include "core/context.h"
#include "core/cut.h"
#include "core/interrupt.h"
#include "core/status.h"
#include "device/launch.h"
#include "gemv/check.h"
#include "gemv/on_host.h"
#include "schedule/schedule.h"

#include <stdlib.h>
#include <string.h>

extern sk_module sk_gemv_kernels;

enum { MATRIX, VECTOR, RESULT, OPERANDS };

// A matrix that runs by columns is handed over as its transpose, so that copies keep its order.
typedef struct {
    skerry_operand operands[OPERANDS];
    bool by_column;
    int64_t matrix_numbers[4], result_numbers[2];
} band;

static int64_t stride_of(const skerry_array *array, int axis) {
    if (array->strides) return array->strides[axis];
    return (int64_t)skerry_type_size(array->type) * (axis + 1 < array->ndim ? array->shape[1] : 1);
}

static bool runs_by_column(const skerry_array *matrix) {
    if (matrix->shape[0] == 1 || matrix->shape[1] <= 1) return matrix->shape[1] == 1;
    return llabs(stride_of(matrix, 0)) < llabs(stride_of(matrix, 1));
}

static sk_product describe(const skerry_array *matrix, const skerry_array *vector,
                           const skerry_array *result, bool transposed) {
    return (sk_product){.matrix = matrix->data,
                        .vector = vector->data,
                        .result = result->data,
                        .rows = matrix->shape[transposed],
                        .columns = matrix->shape[!transposed],
                        .row_stride = stride_of(matrix, transposed),
                        .column_stride = stride_of(matrix, !transposed),
                        .vector_stride = stride_of(vector, 0),
                        .result_stride = stride_of(result, 0),
                        .size = (uint8_t)skerry_type_size(matrix->type),
                        .by_column = transposed};
}

static sk_product product_of(const sk_bundle *bundle, size_t index) {
    const skerry_array *arrays = bundle->arrays + OPERANDS * index;
    return describe(&arrays[MATRIX], &arrays[VECTOR], &arrays[RESULT],
                    ((const band *)bundle->state)[bundle->pieces[index]].by_column);
}

// Enough threads a row to make loads wide, or more if the rows are few and long.
static uint8_t choose_sharing(const sk_product *product) {
    enum { WARP_BITS = 5, LEAST_SHARE = 4, LONG_SHARE = 128, ENOUGH_THREADS = 1 << 17 };
    const int usual = !product->by_column ? WARP_BITS : product->size == 4 ? 3 : 4; // 128 bytes
    int most = SK_GEMV_THREAD_BITS, sharing = 0;
    while (product->by_column && most > WARP_BITS &&
           product->rows >> (SK_GEMV_THREAD_BITS - most) > 1)
        most--;
    while (sharing < usual && product->columns >> sharing > LEAST_SHARE) sharing++;
    while (sharing < most && product->columns >> sharing > LONG_SHARE &&
           product->rows < ENOUGH_THREADS >> sharing)
        sharing++;
    return (uint8_t)sharing;
}

static skerry_status run_on_gpu(const sk_bundle *bundle) {
    static sk_kernel kernel = {&sk_gemv_kernels, "skerry_multiply", SK_GEMV_THREADS,
                               SK_GEMV_SHARED_BYTES};
    sk_gemv_job job = {.count = (uint32_t)bundle->count};
    sk_product *products = job.listed;
    if (job.count > SK_LISTED_PRODUCTS)
        job.more = products = sk_allocate(job.count, sizeof *products);
    if (!products) return SKERRY_ERROR_MEMORY;
    int64_t blocks = 0;
    for (size_t i = 0; i < bundle->count; i++) {
        sk_product *product = &products[i];
        *product = product_of(bundle, i);
        product->sharing = choose_sharing(product);
        product->first_block = (uint32_t)blocks;
        if (!job.more) job.first_blocks[i] = product->first_block;
        blocks += SK_CEIL_DIV(product->rows, SK_GEMV_THREADS >> product->sharing);
    }
    const skerry_status status =
        blocks > INT32_MAX
            ? sk_fail(SKERRY_ERROR_ARGUMENT, "the products have too many rows for one call")
            : sk_launch_with_list(bundle->queue, &kernel, (unsigned)blocks, &job, &job.more,
                                  job.count * sizeof *products);
    if (products != job.listed) free(products);
    return status;
}

static skerry_status run_bundle(sk_bundle *bundle) {
    if (bundle->queue) return run_on_gpu(bundle);
    for (size_t i = 0; i < bundle->count; i++)
        SK_TRY(sk_multiply_on_host(bundle->context, product_of(bundle, i), 1));
    return SKERRY_OK;
}

// A band of a matrix that runs by columns needs some height, or each column gives a mere snippet.
// Other bands need a few rows, to share the reading of the vector.
static sk_cut cut_of(const skerry_array *matrix, sk_grain grain) {
    enum { GOOD_COLUMN_BYTES = 2048, LEAST_COLUMN_BYTES = 256, ROWS_TOGETHER = 4 };
    const int64_t rows = matrix->shape[0], elements = sk_grain_elements(grain, matrix);
    if (elements >= rows * matrix->shape[1]) return (sk_cut){0, rows, rows > 0};
    int64_t step = SK_MAX(elements / matrix->shape[1], 1);
    const int64_t size = (int64_t)skerry_type_size(matrix->type);
    if (runs_by_column(matrix)) {
        const int64_t wanted = SK_MIN(GOOD_COLUMN_BYTES / size, 8 * step);
        step = SK_MAX(step, SK_MAX(wanted, LEAST_COLUMN_BYTES / size));
    } else if (rows >= 2 * ROWS_TOGETHER) {
        step = SK_MAX(step, ROWS_TOGETHER);
    }
    const int64_t parts = SK_CEIL_DIV(rows, step);
    step = SK_CEIL_DIV(rows, parts);
    if (step > ROWS_TOGETHER) step = SK_ROUND_UP(step, ROWS_TOGETHER);
    return (sk_cut){0, step, SK_CEIL_DIV(rows, step)};
}

static void make_band(band *next, const skerry_array *const arrays[OPERANDS], sk_cut cut,
                      int64_t index) {
    const skerry_array *whole = arrays[MATRIX];
    skerry_array matrix = *whole, result = *arrays[RESULT];
    if (cut.parts > 1) {
        matrix = sk_cut_part(whole, cut, index, next->matrix_numbers);
        result = sk_cut_part(&result, cut, index, next->result_numbers);
    }
    next->by_column = runs_by_column(whole);
    if (next->by_column) {
        const int64_t turned[] = {matrix.shape[1], matrix.shape[0], stride_of(whole, 1),
                                  stride_of(whole, 0)};
        matrix.shape = memcpy(next->matrix_numbers, turned, sizeof turned);
        matrix.strides = matrix.shape + 2;
    }
    next->operands[MATRIX] = (skerry_operand){matrix, SKERRY_READ};
    next->operands[VECTOR] = (skerry_operand){*arrays[VECTOR], SKERRY_READ};
    next->operands[RESULT] = (skerry_operand){result, SKERRY_WRITE};
}

static skerry_status schedule(skerry_context *context, const skerry_array *matrices,
                              const skerry_array *vectors, const skerry_array *results,
                              size_t count, double bytes, const skerry_schedule_options *options) {
    sk_grain grain;
    SK_TRY(sk_choose_grain(&options->execution, bytes, &grain));
    size_t total = 0;
    for (size_t i = 0; i < count; i++) total += cut_of(&matrices[i], grain).parts;
    sk_piece *pieces = sk_allocate(total, sizeof *pieces + sizeof(band));
    if (!pieces) return SKERRY_ERROR_MEMORY;
    band *bands = (band *)(pieces + total);
    for (size_t i = 0, next = 0; i < count; i++) {
        const skerry_array *const arrays[OPERANDS] = {&matrices[i], &vectors[i], &results[i]};
        const sk_cut cut = cut_of(&matrices[i], grain);
        for (int64_t index = 0; index < cut.parts; index++, next++) {
            make_band(&bands[next], arrays, cut, index);
            pieces[next] = sk_streaming_piece(bands[next].operands, OPERANDS, i);
        }
    }
    const sk_work work = {SK_PRODUCTS,          bands, pieces, total, run_bundle, .name = "product",
                          .need_not_wait = true};
    const skerry_status status = sk_schedule(context, options, &work);
    free(pieces);
    return status;
}

// Whether strips of columns, one product after another, keep more threads busy than bands of rows.
static bool all_are_flat(const skerry_array *matrices, size_t count, int threads) {
    enum { BANDS_A_THREAD = 4, LEAST_ASPECT = 16 };
    int64_t bands = 0;
    for (size_t i = 0; i < count && bands < BANDS_A_THREAD * threads; i++) {
        if (matrices[i].shape[1] / LEAST_ASPECT < matrices[i].shape[0] ||
            sk_array_bytes(&matrices[i]) / SK_LEAST_STRIP_BYTES < count)
            return false;
        bands += cut_of(&matrices[i], (sk_grain){.bytes = 0}).parts;
    }
    return bands < BANDS_A_THREAD * threads;
}

// Where a matrix runs by columns, strips of them are contiguous, and bands are not. Each strip
// needs enough columns to outweigh its partial result.
static bool all_suit_strips(const skerry_array *matrices, size_t count, int threads) {
    enum { LEAST_COLUMNS = 32 };
    for (size_t i = 0; i < count; i++)
        if (!runs_by_column(&matrices[i]) || matrices[i].shape[1] / LEAST_COLUMNS < threads ||
            sk_array_bytes(&matrices[i]) / SK_LEAST_STRIP_BYTES / threads < count)
            return false;
    return true;
}

static skerry_status multiply(skerry_context *context, const skerry_array *matrices,
                              const skerry_array *vectors, const skerry_array *results,
                              size_t count, const skerry_schedule_options *options) {
    double bytes = 0;
    bool on_host = true;
    for (size_t i = 0; i < count; i++) {
        bytes += (double)sk_array_bytes(&matrices[i]);
        on_host &= !matrices[i].location && !vectors[i].location && !results[i].location;
    }
    int threads = 1;
    if (!on_host || !sk_needs_no_schedule(context, options, bytes, count)) {
        threads = sk_thread_count(context, &options->execution);
        if (!on_host || !sk_host_may_do_all(options) ||
            !(all_are_flat(matrices, count, threads) || all_suit_strips(matrices, count, threads)))
            return schedule(context, matrices, vectors, results, count, bytes, options);
    }
    for (size_t i = 0; i < count; i++) {
        sk_product product = describe(&matrices[i], &vectors[i], &results[i], false);
        product.by_column = runs_by_column(&matrices[i]);
        SK_TRY(sk_multiply_on_host(context, product, threads));
        if (bytes > SK_UNINTERRUPTED_BYTES) SK_TRY(sk_check_interrupt());
    }
    return SKERRY_OK;
}

skerry_status skerry_gemv(skerry_context *context, const skerry_array *matrices,
                          const skerry_array *vectors, const skerry_array *results, size_t count,
                          const skerry_schedule_options *options) {
    SK_TRY(sk_check_schedule(context, &options));
    SK_TRY(sk_check_products(matrices, vectors, results, count));
    sk_watch watch;
    sk_watch_begin(&watch, &options->execution);
    return sk_watch_end(&watch, multiply(context, matrices, vectors, results, count, options));
}
