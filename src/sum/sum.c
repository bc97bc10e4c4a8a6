// skerry_sum: cuts arrays into segments, and adds what the lanes make of them.
#include "core/array.h"
#include "core/context.h"
#include "core/cut.h"
#include "core/interrupt.h"
#include "core/status.h"
#include "device/launch.h"
#include "schedule/schedule.h"
#include "sum/host.h"
#include "sum/job.h"
#include "sum/tidy.h"

#include <fenv.h>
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

// The array is contiguous, or has one or two axes.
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

static sk_exact add_on_host(sk_isa isa, const skerry_array *arrays, size_t count) {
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
    loops[isa](&sum, arrays, count);
    fesetenv(&callers);
    return sum;
}

static skerry_status run_on_gpu(sk_bundle *bundle) {
    static sk_kernel kernel = {&sk_sum_kernels, "skerry_sum_segments", SK_SUM_THREADS,
                               SK_SUM_SHARED_BYTES};
    sk_sum_job job = {.count = (uint32_t)bundle->count};
    unsigned blocks;
    SK_TRY(sk_resident_blocks(bundle->queue, &kernel, &blocks));
    SK_TRY(sk_bundle_zeroed(bundle, sizeof *job.running, (void **)&job.running));
    SK_TRY(sk_bundle_results(bundle, sizeof *job.result, (void **)&job.result));
    sk_segment *segments = job.listed;
    if (job.count > SK_LISTED_SEGMENTS)
        job.more = segments = sk_allocate(job.count, sizeof *segments);
    if (!segments) return SKERRY_ERROR_MEMORY;
    for (size_t i = 0; i < bundle->count; i++) {
        sk_segment *segment = &segments[i];
        *segment = segment_of(&bundle->arrays[i]);
        segment->first_tile = job.tiles;
        const uint64_t bytes =
            (segment->lead_in + segment->rows * segment->columns) * segment->size;
        job.tiles += SK_CEIL_DIV(bytes, SK_TILE_BYTES);
    }
    const skerry_status status =
        sk_launch_with_list(bundle->queue, &kernel, (unsigned)SK_MIN(blocks, job.tiles), &job,
                            &job.more, job.count * sizeof *segments);
    if (segments != job.listed) free(segments);
    return status;
}

static skerry_status run_bundle(sk_bundle *bundle) {
    if (bundle->queue) return run_on_gpu(bundle);
    sk_exact sum = add_on_host(bundle->context->isa, bundle->arrays, bundle->count);
    contribute(bundle->state, &sum);
    return SKERRY_OK;
}

static void collect(sk_bundle *bundle) {
    contribute(bundle->state, (sk_exact *)bundle->results.data);
}

// The pieces of a call. Until it has memory, it only counts what they need.
typedef struct {
    sk_piece *pieces;
    skerry_operand *operands;
    int64_t *numbers; // their shapes and strides
    size_t count, number_count;
} cutting;

static void cut_arrays(cutting *all, const skerry_array *arrays, size_t count, sk_grain grain) {
    all->count = all->number_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!sk_element_count(&arrays[i])) continue;
        sk_tidy_view view;
        sk_tidy(&view, &arrays[i]);
        const skerry_array *array = &view.array;
        // Host data reaches a GPU without its gaps, so it may keep any number of axes.
        const int first_axis = array->location == SKERRY_HOST ? 0 : SK_MAX(array->ndim - 2, 0);
        const sk_cut cut =
            sk_plan_cut(array, first_axis, array->ndim, sk_grain_elements(grain, array));
        const size_t numbers = 2 * (size_t)(array->ndim - cut.axis);
        for (int64_t index = 0; all->pieces && index < cut.parts; index++) {
            skerry_operand *operand = &all->operands[all->count + index];
            int64_t *room = all->numbers + all->number_count + index * numbers;
            *operand = (skerry_operand){sk_cut_part(array, cut, index, room), SKERRY_READ};
            all->pieces[all->count + index] = sk_streaming_piece(operand, 1, i);
        }
        all->count += cut.parts;
        all->number_count += cut.parts * numbers;
    }
}

static skerry_status schedule(skerry_context *context, const skerry_array *arrays, size_t count,
                              double bytes, const skerry_schedule_options *options,
                              sk_exact *exact) {
    sk_grain grain;
    SK_TRY(sk_choose_grain(&options->execution, bytes, &grain));
    cutting all = {0};
    cut_arrays(&all, arrays, count, grain);
    all.pieces = sk_allocate(all.count * (sizeof *all.pieces + sizeof *all.operands) +
                                 all.number_count * sizeof *all.numbers,
                             1);
    if (!all.pieces) return SKERRY_ERROR_MEMORY;
    all.operands = (skerry_operand *)(all.pieces + all.count);
    all.numbers = (int64_t *)(all.operands + all.count);
    cut_arrays(&all, arrays, count, grain);

    shared_sum sum = {0};
    const sk_work work = {SK_SUMS, &sum, all.pieces, all.count, run_bundle, collect, "array"};
    sk_watch watch;
    sk_watch_begin(&watch, &options->execution);
    const skerry_status status = sk_watch_end(&watch, sk_schedule(context, options, &work));
    free(all.pieces);
    for (int i = 0; i < SK_EXACT_WORDS; i++) exact->words[i] = sum.words[i];
    return status;
}

skerry_status skerry_sum(skerry_context *context, const skerry_array *arrays, size_t count,
                         double *total, const skerry_schedule_options *options) {
    SK_TRY(sk_check_schedule(context, &options));
    if (!total || (count && !arrays)) SK_REFUSE("%s is a null pointer", total ? "arrays" : "total");
    double bytes = 0;
    bool on_host = true;
    for (size_t i = 0; i < count; i++) {
        SK_TRY(sk_check_reals(&arrays[i], "the array"));
        bytes += (double)sk_array_bytes(&arrays[i]);
        on_host &= arrays[i].location == SKERRY_HOST;
    }
    sk_exact exact;
    if (on_host && sk_needs_no_schedule(context, options, bytes, count))
        exact = add_on_host(context->isa, arrays, count);
    else
        SK_TRY(schedule(context, arrays, count, bytes, options, &exact));
    *total = sk_exact_round(&exact);
    return SKERRY_OK;
}
