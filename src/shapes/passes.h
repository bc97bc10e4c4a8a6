// The list of the passes. Each is a kernel, and a function on the CPU.
#pragma once

#include "core/cpu.h"
#include "device/module.h"
#include "shapes/job.h"

// clang-format off
#define SK_SHAPE_PASSES(X)                                                                         \
    X(compare_labels, sk_shape_job, 4, 0, compare_labels(job))                                     \
    X(place_rows, sk_shape_job, 4, 0, FOR_ROWS(sk_place_row))                                      \
    X(trace_outlines, sk_shape_job, 4, 0, trace_outlines(job))                                     \
    X(finish_outlines, sk_shape_job, 1, 0, FOR_ROWS(sk_finish_outline))                            \
    X(sum_channel, sk_shape_job, 4, 0, visit_channel(job, true))                                   \
    X(note_means, sk_shape_job, 4, 0, FOR_ROWS(sk_note_mean))                                      \
    X(spread_channel, sk_shape_job, 4, 0, visit_channel(job, false))                               \
    X(find_medians, sk_shape_job, 4, 128, find_medians(job))                                       \
    X(finish_channel, sk_shape_job, 2, 0, FOR_ROWS(sk_finish_channel))
// clang-format on

#ifndef SK_KERNEL_CODE
// One thread's part: these lines, and the job's own rows.
typedef void sk_host_pass(const sk_shape_job *job, uint64_t first_line, uint64_t end_line);

#define SK_PASS_MEMBER(name, ...) sk_host_pass *name;
typedef struct {
    SK_SHAPE_PASSES(SK_PASS_MEMBER)
    sk_host_pass *trace_runs;
} sk_host_passes;

SK_DECLARE_VARIANT(const sk_host_passes, sk_shape_passes, 32);
#endif
