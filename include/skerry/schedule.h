/* Sums, products and tasks, spread over the host and its GPUs. */
#ifndef SKERRY_SCHEDULE_H
#define SKERRY_SCHEDULE_H

#include "core.h"

/* These calls spread their work over lanes: host threads, and one lane for each GPU
 * in the device list. Their arrays may be in any mix of locations. The execution's `stream` is for
 * calls whose GPU arrays are all on one GPU: the work follows what is queued on it. With arrays on
 * several GPUs it follows all that is queued on each. These calls take no workspace. An output
 * on a GPU can have gaps only if its work runs on that GPU.
 *
 * After a failure the message names the task or the GPU, no lane touches the caller's memory any
 * more, and the content of outputs is undefined. */

/* Where and when a task, or a part of one, ran. */
typedef struct {
    size_t task; /* the index of the task, the product or the summed array */
    const char *name;
    skerry_location location;
    int32_t lane;      /* the GPUs' lanes come first, then the host's threads */
    uint64_t bytes;    /* of its arrays */
    double begin, end; /* seconds into the call; tasks sent to a GPU together share them */
} skerry_span;

typedef struct {
    const skerry_span *spans; /* in the order of tasks */
    size_t count;
    double seconds; /* of the whole call */
} skerry_timeline;

SKERRY_API void skerry_timeline_destroy(skerry_timeline *timeline);

/* Writes a Chrome trace, which Perfetto and chrome://tracing display. */
SKERRY_API skerry_status skerry_timeline_write(const skerry_timeline *timeline, const char *path);

typedef struct {
    skerry_execution execution;
    skerry_timeline **timeline; /* optional: receives a timeline to destroy, or NULL on failure */
    uint64_t reserved[8];       /* must be zero */
} skerry_schedule_options;

/* The exact sum of all elements of `count` float32 or float64 arrays, rounded once to the nearest
 * double. It has the bits of Python's math.fsum, however the work is split. A sum beyond the range
 * of doubles is infinite, and NaN or infinities of both signs give NaN. `total` is in host memory,
 * so the call waits. Elements on a GPU must be aligned. */
SKERRY_API skerry_status skerry_sum(skerry_context *context, const skerry_array *arrays,
                                    size_t count, double *total,
                                    const skerry_schedule_options *options);

/* results[i] = matrices[i] @ vectors[i]. The three arrays of a product are all float32 or all
 * float64, with any strides. A result overlaps no other array. Elements on a GPU must be aligned.
 *
 * If all arrays are on the GPU that does the work, and no timeline is asked for, the work is one
 * launch on the stream and the call does not wait. Up to 48 products can be captured in a graph. */
SKERRY_API skerry_status skerry_gemv(skerry_context *context, const skerry_array *matrices,
                                     const skerry_array *vectors, const skerry_array *results,
                                     size_t count, const skerry_schedule_options *options);

typedef enum {
    SKERRY_READ = 1,
    SKERRY_WRITE, /* the task sets every element, and reads none before that */
    SKERRY_READ_WRITE
} skerry_access;

typedef struct {
    skerry_array array;
    skerry_access access;
} skerry_operand;

/* What a task's function is given. It is valid until the function returns. */
typedef struct {
    void *user;
    /* The task's operands in `location`: the arrays themselves, or copies with other strides. */
    const skerry_array *arrays;
    skerry_location location;
    int32_t lane;            /* no two functions that run at once share it */
    void *stream;            /* on a GPU, whose primary context is current: where to queue work */
    skerry_context *context; /* the lane's own, for calls to Skerry from the task */
} skerry_task_call;

/* Returns 0 for success. It may be called on any thread. */
typedef int skerry_task_function(const skerry_task_call *call);

typedef struct {
    const char *name; /* optional, in UTF-8: for messages and timelines */
    skerry_task_function *host;
    skerry_task_function *device; /* optional; it need not wait for the work that it queues */
    void *user;
    const skerry_operand *operands;
    size_t operand_count;
    /* Optional estimates for one host thread and for a GPU, without copies. 0 guesses from the
     * operands' size. */
    double host_seconds, device_seconds;
} skerry_task;

/* Runs one function of each task, once, and waits for all. Tasks must be independent: none may
 * write what another reads or writes. */
SKERRY_API skerry_status skerry_run_tasks(skerry_context *context, const skerry_task *tasks,
                                          size_t count, const skerry_schedule_options *options);

/* Memory on the host or a GPU, for programs that do not use CUDA themselves. Copies wait. */
SKERRY_API skerry_status skerry_memory_allocate(skerry_location location, size_t bytes,
                                                void **data);
SKERRY_API void skerry_memory_free(skerry_location location, void *data);
SKERRY_API skerry_status skerry_memory_copy(void *to, skerry_location to_location, const void *from,
                                            skerry_location from_location, size_t bytes);

#endif
