// Measuring the planned copies, and reporting them.
#include "core/basics.h"
#include "core/context.h"
#include "core/status.h"
#include "device/selection.h"
#include "os/host.h"
#include "probe/plan.h"
#include "probe/ratings.h"
#include "probe/report.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// A figure that stands alone gets longer samples, to even out other traffic on the host.
#define LONE_SAMPLE_SECONDS 25e-3

typedef struct {
    skerry_context *context;
    const skerry_bandwidth_options *options;
    skerry_report *report;
    sk_host_facts host;
    sk_gpu_facts *gpus;
    sk_series *series;
    sk_flow *flows;
    size_t gpu_count, series_count, rows;
    bool stopped;
} bandwidth_run;

// "cuda:0", or "cuda:0,cuda:1" for GPUs that run at once.
typedef struct {
    char text[SK_MAX_GPUS * sizeof "cuda:63,"];
} id_list;

static id_list list_ids(const sk_series *series) {
    id_list ids = {"cpu"};
    char *end = ids.text;
    for (size_t i = 0; i < series->gpu_count; i++)
        end += sprintf(end, "%s%s", i ? "," : "", series->gpus[i].id);
    return ids;
}

// With no timing, the row stands for a copy that failed.
static skerry_status add_row(bandwidth_run *work, const sk_series *series,
                             const sk_transfer *transfer, size_t size, const sk_timing *timing) {
    const sk_timing seconds = timing ? *timing : (sk_timing){NAN, NAN, NAN};
    const double gigabytes = series->latency ? NAN : sk_transfer_bytes(transfer, size) / 1e9;
    const double peak = series->latency ? NAN : sk_transfer_peak(transfer) / 1e9;
    const sk_gpu_facts *peer = series->peer;
    const char *name = series->gpu_count ? series->gpus->name : work->host.name;
    const id_list ids = list_ids(series);
    sk_record row = {0};
    sk_put_text(&row, "device", ids.text);
    sk_put_text(&row, "name", series->gpu_count > 1 ? NULL : name);
    sk_put_text(&row, "test", series->latency ? "latency" : "bandwidth");
    sk_put_text(&row, "route", sk_route_names[series->route]);
    sk_put_text(&row, "memory", sk_memory_names[series->memory]);
    sk_put_text(&row, "peer", peer ? peer->id : NULL);
    sk_put_flag(&row, "peer_access",
                peer ? (int)(series->gpus->peers >> peer->gpu & 1) : SK_UNKNOWN);
    sk_put_integer(&row, "bytes", (int64_t)size);
    sk_put_real(&row, "seconds", seconds.median);
    sk_put_real(&row, "gb_per_s", gigabytes / seconds.median);
    sk_put_real(&row, "spread", (seconds.most - seconds.least) / seconds.median);
    sk_put_real(&row, "peak_gb_per_s", peak);
    sk_put_real(&row, "share_of_peak", gigabytes / seconds.median / peak);
    sk_put_flag(&row, "in_cache", sk_transfer_in_cache(transfer, size, &work->host));
    sk_put_flag(&row, "verified", timing != NULL);
    SK_TRY(sk_report_add_row(work->report, &row));

    const skerry_bandwidth_options *options = work->options;
    work->stopped = options->progress &&
                    !options->progress(options->progress_data, work->report->row_count, work->rows);
    return SKERRY_OK;
}

// After a failure the series' remaining rows have no figures, and the other series go on.
static skerry_status measure_series(bandwidth_run *work, const sk_series *series) {
    sk_transfer transfer = sk_series_transfer(series, work->flows);
    if (work->options->host_clock && !series->latency) transfer.clock = SK_CLOCK_HOST;
    if (!sk_series_size(series, work->options, 1)) transfer.sample_seconds = LONE_SAMPLE_SECONDS;
    sk_transfer_open(&transfer, work->context, series->largest_size);
    skerry_status status = SKERRY_OK;
    for (size_t index = 0; !status && !work->stopped; index++) {
        const size_t size = sk_series_size(series, work->options, index);
        if (!size) break;
        sk_timing timing;
        const bool timed = sk_transfer_time(&transfer, size, &timing);
        status = add_row(work, series, &transfer, size, timed ? &timing : NULL);
    }
    sk_transfer_close(&transfer);
    if (status || !transfer.status) return status;
    work->report->failed = true;
    const id_list ids = list_ids(series);
    return sk_report_add_problem(work->report, ids.text, &transfer.problem);
}

// Sets the series' largest size. It stays 0 if a GPU will not say what it has free.
static skerry_status size_series(bandwidth_run *work, sk_series *series, uint64_t wanted) {
    if (series->latency) return SKERRY_OK;
    const sk_transfer transfer = sk_series_transfer(series, work->flows);
    const id_list ids = list_ids(series);
    size_t largest = 0, headline = 0;
    const skerry_status status = sk_transfer_limits(&transfer, &work->host, &largest, &headline);
    if (status) return sk_report_add_failure(work->report, ids.text, status);
    if (wanted > largest)
        return sk_fail(SKERRY_ERROR_MEMORY,
                       "a size of %llu bytes is too large: the free memory allows %zu for %s on %s",
                       (unsigned long long)wanted, largest, sk_route_names[series->route],
                       ids.text);
    series->largest_size = wanted ? wanted : headline;
    return SKERRY_OK;
}

static skerry_status size_all_series(bandwidth_run *work) {
    uint64_t wanted = 0;
    for (size_t i = 0; i < work->options->size_count; i++)
        wanted = SK_MAX(wanted, work->options->sizes[i]);
    for (size_t i = 0; i < work->series_count; i++) {
        sk_series *series = &work->series[i];
        SK_TRY(size_series(work, series, wanted));
        for (size_t row = 0; series->largest_size && sk_series_size(series, work->options, row);
             row++)
            work->rows++;
    }
    return SKERRY_OK;
}

// A GPU that cannot be used is reported and left out, so that it does not take the others with it.
static skerry_status find_gpus(bandwidth_run *work, sk_selection *selection) {
    if (selection->automatic) {
        selection->host = true;
        selection->every_gpu = sk_driver_start() == SKERRY_OK;
        if (!selection->every_gpu)
            SK_TRY(sk_report_add_problem(work->report, NULL, sk_driver_problem()));
    }
    uint64_t chosen = 0;
    SK_TRY(sk_selected_gpus(selection, &chosen));
    work->gpus = sk_allocate(__builtin_popcountll(chosen), sizeof *work->gpus);
    if (!work->gpus) return SKERRY_ERROR_MEMORY;
    for (; chosen; chosen &= chosen - 1) {
        sk_gpu_facts *facts = &work->gpus[work->gpu_count];
        CUcontext primary;
        skerry_status status = sk_read_gpu_facts(__builtin_ctzll(chosen), facts);
        if (!status) status = sk_primary_context(facts->gpu, &primary);
        if (status)
            SK_TRY(sk_report_add_failure(work->report, facts->id, status));
        else
            work->gpu_count++;
    }
    return SKERRY_OK;
}

static skerry_status measure_all(bandwidth_run *work) {
    const skerry_bandwidth_options *options = work->options;
    sk_wishes wishes;
    sk_selection selection;
    SK_TRY(sk_check_call(work->context, &(skerry_execution){0}));
    SK_TRY(sk_read_wishes(options, &wishes));
    SK_TRY(sk_parse_selection(options->device, &selection));
    SK_TRY(find_gpus(work, &selection));
    sk_read_host_facts(&work->host);

    work->series_count =
        sk_plan_series(options, &wishes, selection.host, work->gpus, work->gpu_count, NULL);
    if (!work->series_count && !work->report->problem_count)
        SK_REFUSE("none of the routes applies to the chosen devices");
    work->report->failed |= !work->series_count;
    work->series = sk_allocate(work->series_count, sizeof *work->series);
    work->flows = sk_allocate(2 * work->gpu_count, sizeof *work->flows);
    if (!work->series || !work->flows) return SKERRY_ERROR_MEMORY;
    sk_plan_series(options, &wishes, selection.host, work->gpus, work->gpu_count, work->series);
    SK_TRY(size_all_series(work));

    for (size_t i = 0; i < work->series_count && !work->stopped; i++)
        if (work->series[i].largest_size) SK_TRY(measure_series(work, &work->series[i]));
    return SKERRY_OK;
}

skerry_status skerry_bandwidth(skerry_context *context, const skerry_bandwidth_options *options,
                               skerry_report **report) {
    static const skerry_bandwidth_options defaults;
    SK_TRY(sk_report_create(report));
    bandwidth_run work = {context, options ? options : &defaults, *report};
    const skerry_status status = measure_all(&work);
    free(work.gpus);
    free(work.series);
    free(work.flows);
    return sk_report_finish(report, status);
}
