// The scheduler, as workloads see it.
#pragma once

#include "schedule/work.h"

// Checks the options, replaces NULL by the defaults, and clears the timeline's pointer.
skerry_status sk_check_schedule(const skerry_context *context,
                                const skerry_schedule_options **options);

// The options have been checked.
skerry_status sk_schedule(skerry_context *context, const skerry_schedule_options *options,
                          const sk_work *work);

// What a host thread may read between two checks for an interrupt.
enum { SK_UNINTERRUPTED_BYTES = 128 << 20 };

// Whether the options let a workload do all its work on the host, in its own way.
bool sk_host_may_do_all(const skerry_schedule_options *options);

// Whether `count` pieces of host data, whose cost is that of reading `bytes`, are best run by the
// calling thread as they come: scheduling them would cost more than it could gain.
bool sk_needs_no_schedule(skerry_context *context, const skerry_schedule_options *options,
                          double bytes, size_t count);

// How finely to cut work whose cost is that of reading it.
typedef struct {
    int64_t bytes;
    uint64_t whole; // bit n is set if data on GPU n stays there, in one lane
} sk_grain;

skerry_status sk_choose_grain(const skerry_execution *execution, double total_bytes,
                              sk_grain *grain);

// The most elements for a piece of `array`.
int64_t sk_grain_elements(sk_grain grain, const skerry_array *array);

// A piece that takes as long as reading its first operand does.
sk_piece sk_streaming_piece(const skerry_operand *operands, size_t count, size_t task);

// Checks an array of float32 or float64 that a kernel may be given.
skerry_status sk_check_reals(const skerry_array *array, const char *name);
