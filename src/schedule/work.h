// What a workload gives the scheduler: independent pieces, and how a bundle of them runs on the
// host and on a GPU.
#pragma once

#include "device/buffer.h"

#include <math.h>

typedef struct {
    const skerry_operand *operands;
    size_t operand_count;
    size_t task;                     // the caller's index of what it is a piece of
    float host_seconds, gpu_seconds; // first guesses without copies; INFINITY where it cannot run
} sk_piece;

// Pieces that one lane runs together.
typedef struct {
    void *state;            // the work's
    const uint32_t *pieces; // indices into the work's
    size_t count;
    const skerry_array *arrays; // their operands one after another, where the bundle runs
    const sk_queue *queue;      // NULL on the host
    skerry_context *context;    // no other bundle that is under way shares it
    int lane, threads;
    sk_buffer results, zeroed;
} sk_bundle;

// Pinned memory that the bundle's kernels may write, for the work's `collect` to read.
skerry_status sk_bundle_results(sk_bundle *bundle, size_t bytes, void **data);

// Device memory that is zero, and that kernels must leave so.
skerry_status sk_bundle_zeroed(sk_bundle *bundle, size_t bytes, void **data);

// The cost model is corrected for each kind separately.
typedef enum {
    SK_USER_TASKS,
    SK_SUMS,
    SK_PRODUCTS,
    SK_MANY_IMAGES,
    SK_LARGE_IMAGES,
    SK_WORK_KINDS
} sk_work_kind;

typedef struct {
    sk_work_kind kind;
    void *state;
    const sk_piece *pieces; // in the order of their tasks
    size_t count;
    // On a GPU it only queues the work. A failure for want of memory or kernels may be tried again
    // elsewhere, so it must have done no lasting harm.
    skerry_status (*run)(sk_bundle *bundle);
    void (*collect)(sk_bundle *bundle); // optional: after a bundle on a GPU has finished
    const char *name;
    const char *(*name_of)(const void *state, size_t task); // optional, and may give NULL
    int own_threads;    // if not 0, the host is one lane, whose bundles use up to so many threads
    bool rough_guesses; // no piece may be taken for short
    bool need_not_wait; // if it all runs on the caller's stream
} sk_work;
