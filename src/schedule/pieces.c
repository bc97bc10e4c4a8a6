// What workloads on arrays of floats share in checking and cutting them.
#include "core/array.h"
#include "core/context.h"
#include "core/status.h"
#include "device/selection.h"
#include "schedule/schedule.h"

#include <string.h>

skerry_status sk_check_reals(const skerry_array *array, const char *name) {
    SK_TRY(sk_check_array(array, name));
    if (array->type != SKERRY_FLOAT32 && array->type != SKERRY_FLOAT64)
        return sk_fail(SKERRY_ERROR_TYPE, "%s must be float32 or float64, not %s", name,
                       skerry_type_name(array->type));
    if (array->indirect) SK_REFUSE("%s cannot be indirect", name);
    if (array->location != SKERRY_HOST && !sk_is_aligned(array))
        SK_REFUSE("%s is on a GPU, so its elements must be aligned", name);
    return SKERRY_OK;
}

static bool is_automatic(const skerry_schedule_options *options) {
    return !options->execution.device || !strcmp(options->execution.device, "auto");
}

bool sk_host_may_do_all(const skerry_schedule_options *options) {
    return !options->timeline &&
           (is_automatic(options) || !strcmp(options->execution.device, "cpu"));
}

bool sk_needs_no_schedule(skerry_context *context, const skerry_schedule_options *options,
                          double bytes, size_t count) {
    // A thread reads about so much while another wakes, and while one piece is placed.
    enum { WAKING_BYTES = 512 << 10, PLACING_BYTES = 2048 };
    if (!sk_host_may_do_all(options)) return false;
    if (bytes < WAKING_BYTES + (double)count * PLACING_BYTES) return true;
    return bytes <= SK_UNINTERRUPTED_BYTES && sk_thread_count(context, &options->execution) == 1 &&
           !(is_automatic(options) && sk_gpus_in_use());
}

skerry_status sk_choose_grain(const skerry_execution *execution, double total_bytes,
                              sk_grain *grain) {
    // Enough pieces to even out the lanes, each large enough to hide a copy's latency.
    enum {
        PIECES_FOR_THREADS = 128,
        PIECES_FOR_GPUS = 16,
        LEAST_BYTES = 128 << 10,
        MOST_BYTES = 4 << 20,
        MOST_PIECES = 1 << 19 // placing more would take long, and cannot be interrupted
    };
    sk_selection selection;
    SK_TRY(sk_parse_selection(execution->device, &selection));
    uint64_t named = selection.automatic || selection.every_gpu ? UINT64_MAX : 0, repeated = 0;
    for (int i = 0; i < selection.gpu_count; i++) {
        const uint64_t gpu = (uint64_t)1 << selection.gpus[i] % SK_MAX_GPUS;
        repeated |= named & gpu;
        named |= gpu;
    }
    const int pieces = selection.automatic || selection.host ? PIECES_FOR_THREADS : PIECES_FOR_GPUS;
    const double usual = fmin(fmax(total_bytes / pieces, LEAST_BYTES), MOST_BYTES);
    const int64_t bytes = (int64_t)fmax(usual, total_bytes / MOST_PIECES);
    *grain = (sk_grain){bytes / 4096 * 4096, named & ~repeated};
    return SKERRY_OK;
}

int64_t sk_grain_elements(sk_grain grain, const skerry_array *array) {
    const int gpu = array->location - SKERRY_CUDA(0);
    if (gpu >= 0 && grain.whole >> gpu % SK_MAX_GPUS & 1) return INT64_MAX;
    return grain.bytes / (int64_t)skerry_type_size(array->type);
}
