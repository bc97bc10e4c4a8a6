// skerry_sum: cuts arrays into segments, and adds what the lanes make of them.
#include "core/array.h"
#include "core/context.h"
#include "core/cut.h"
#include "core/status.h"
#include "device/launch.h"
#include "schedule/schedule.h"
#include "sum/job.h"

#include <fenv.h>
#include <stdatomic.h>
#include <stdlib.h>

extern sk_module sk_sum_kernels;

typedef struct {
    _Atomic int64_t words[SK_EXACT_WORDS];
} shared_sum;

static void contribute(shared_sum *total, sk_exact *part) {
    sk_exact_carry(part);
    for (int i = 0; i < SK_EXACT_WORDS; i++)
        if (part->words[i]) total->words[i] += part->words[i];
}

// The array has one or two axes.
static sk_segment segment_of(const skerry_array *array) {
    int64_t strides[SKERRY_MAX_AXES];
    sk_get_strides(array, strides);
    const uint32_t size = (uint32_t)skerry_type_size(array->type);
    const int last = array->ndim - 1;
    if (!sk_is_contiguous(array))
        return (sk_segment){array->data,        last ? array->shape[0] : 1,
                            array->shape[last], strides[0],
                            strides[last],      size};
    const uint64_t count = sk_element_count(array);
    return (sk_segment){array->data, 1, count, 0, size, size, (uintptr_t)array->data % 128 / size,
                        count};
}

static void run_on_host(const sk_batch *batch) {
#ifdef __x86_64__
    static sk_host_sum *const loops[SK_ISA_COUNT] = {sk_sum_portable, sk_sum_avx2, sk_sum_avx512};
#else
    static sk_host_sum *const loops[SK_ISA_COUNT] = {sk_sum_portable};
#endif
    // The program may have chosen another rounding, or to flush subnormals to zero.
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    sk_exact sum = {0};
    for (size_t i = 0; i < batch->count; i++) {
        const sk_segment segment = segment_of(&batch->arrays[i]);
        loops[batch->context->isa](&sum, &segment);
        if (i % 256 == 255) sk_exact_carry(&sum); // a piece has fewer than 2^23 elements
    }
    fesetenv(&callers);
    contribute(batch->state, &sum);
}

static skerry_status run_on_gpu(sk_batch *batch) {
    enum { BLOCKS_IF_UNKNOWN = 1024 };
    static sk_kernel kernel = {&sk_sum_kernels, "skerry_sum_segments", SK_SUM_THREADS,
                               SK_SUM_SHARED_BYTES};
    sk_sum_job job = {.count = (uint32_t)batch->count};
    unsigned blocks;
    SK_TRY(sk_resident_blocks(batch->queue, &kernel, &blocks));
    SK_TRY(sk_batch_zeroed(batch, sizeof *job.running, (void **)&job.running));
    SK_TRY(sk_batch_results(batch, sizeof *job.result, (void **)&job.result));
    sk_segment *segments = job.listed;
    if (job.count > SK_LISTED_SEGMENTS)
        job.more = segments = sk_allocate(job.count, sizeof *segments);
    if (!segments) return SKERRY_ERROR_MEMORY;
    for (size_t i = 0; i < batch->count; i++) {
        sk_segment *segment = &segments[i];
        *segment = segment_of(&batch->arrays[i]);
        segment->first_tile = job.tiles;
        const uint64_t bytes =
            (segment->lead_in + segment->rows * segment->columns) * segment->size;
        job.tiles += SK_CEIL_DIV(bytes, SK_TILE_BYTES);
    }
    if (!blocks) blocks = BLOCKS_IF_UNKNOWN;
    const skerry_status status =
        sk_launch_with_list(batch->queue, &kernel, (unsigned)SK_MIN(blocks, job.tiles), &job,
                            &job.more, job.count * sizeof *segments);
    if (segments != job.listed) free(segments);
    return status;
}

static skerry_status run_batch(sk_batch *batch) {
    if (batch->queue) return run_on_gpu(batch);
    run_on_host(batch);
    return SKERRY_OK;
}

static void collect(sk_batch *batch) { contribute(batch->state, (sk_exact *)batch->results.data); }

// The same elements in the order of memory, with as few axes as can be.
typedef struct {
    skerry_array array;
    int64_t shape[SKERRY_MAX_AXES], strides[SKERRY_MAX_AXES];
} tidy_view;

static void swap_axes(tidy_view *view, int a, int b) {
    const int64_t length = view->shape[a], stride = view->strides[a];
    view->shape[a] = view->shape[b];
    view->strides[a] = view->strides[b];
    view->shape[b] = length;
    view->strides[b] = stride;
}

static void tidy(tidy_view *view, const skerry_array *array) {
    int64_t *shape = view->shape, *strides = view->strides;
    sk_get_strides(array, strides);
    int axes = 0, merged = 1;
    for (int axis = 0; axis < array->ndim; axis++) {
        if (array->shape[axis] == 1) continue;
        shape[axes] = array->shape[axis];
        strides[axes] = llabs(strides[axis]);
        for (int at = axes++; at && strides[at - 1] < strides[at]; at--)
            swap_axes(view, at - 1, at);
    }
    if (!axes) {
        shape[0] = 1;
        strides[0] = 0;
    }
    for (int axis = 1; axis < axes; axis++) {
        const bool joins = strides[merged - 1] == strides[axis] * shape[axis];
        merged -= joins;
        shape[merged] = joins ? shape[merged] * shape[axis] : shape[axis];
        strides[merged++] = strides[axis];
    }
    // Segments have two axes, so the longest of the outer ones should be among them.
    for (int axis = 0; axis < merged - 2; axis++)
        if (shape[axis] > shape[merged - 2]) swap_axes(view, axis, merged - 2);
    view->array = (skerry_array){
        (void *)sk_array_span(array).begin, array->type, merged, shape, strides, array->location};
}

typedef struct {
    skerry_operand operand;
    int64_t numbers[4];
} part;

// Returns the number of pieces. With no `pieces` it only counts them.
static size_t cut_arrays(const skerry_array *arrays, size_t count, sk_grain grain, sk_piece *pieces,
                         part *parts) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        if (!sk_element_count(&arrays[i])) continue;
        tidy_view view;
        tidy(&view, &arrays[i]);
        const skerry_array *array = &view.array;
        const sk_cut cut = sk_plan_cut(array, SK_MAX(array->ndim - 2, 0), array->ndim,
                                       sk_grain_elements(grain, array));
        for (int64_t index = 0; pieces && index < cut.parts; index++) {
            part *next = &parts[total + index];
            next->operand =
                (skerry_operand){sk_cut_part(array, cut, index, next->numbers), SKERRY_READ};
            pieces[total + index] = sk_streaming_piece(&next->operand, 1, i);
        }
        total += cut.parts;
    }
    return total;
}

skerry_status skerry_sum(skerry_context *context, const skerry_array *arrays, size_t count,
                         double *total, const skerry_schedule_options *options) {
    SK_TRY(sk_check_schedule(context, &options));
    if (!total || (count && !arrays))
        return sk_fail(SKERRY_ERROR_ARGUMENT, "%s is a null pointer", total ? "arrays" : "total");
    double bytes = 0;
    for (size_t i = 0; i < count; i++) {
        SK_TRY(sk_check_reals(&arrays[i], "the array"));
        bytes += (double)sk_array_bytes(&arrays[i]);
    }
    sk_grain grain;
    SK_TRY(sk_choose_grain(&options->execution, bytes, &grain));
    const size_t piece_count = cut_arrays(arrays, count, grain, NULL, NULL);
    sk_piece *pieces = sk_allocate(piece_count, sizeof *pieces + sizeof(part));
    if (!pieces) return SKERRY_ERROR_MEMORY;
    cut_arrays(arrays, count, grain, pieces, (part *)(pieces + piece_count));

    shared_sum sum = {0};
    const sk_work work = {SK_SUMS, &sum, pieces, piece_count, run_batch, collect, "array"};
    const skerry_status status = sk_schedule(context, options, &work);
    free(pieces);
    if (status) return status;
    sk_exact exact;
    for (int i = 0; i < SK_EXACT_WORDS; i++) exact.words[i] = sum.words[i];
    *total = sk_exact_round(exact);
    return SKERRY_OK;
}
