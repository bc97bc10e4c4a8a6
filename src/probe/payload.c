// Writing and verifying test data, with all of the host's threads.
#include "probe/payload.h"

#include "core/context.h"
#include "core/status.h"
#include "probe/kernels.h"

#include <stdatomic.h>
#include <string.h>

enum { BLOCK_WORDS = 512, BLOCK_BYTES = 8 * BLOCK_WORDS, SMALLEST_SLICE = 1 << 20 };

// Work on `size` bytes at `data`, which stand at `offset` in their buffer.
typedef struct host_job {
    void (*work)(struct host_job *job, size_t begin, size_t end);
    char *data;
    size_t size, offset;
    uint64_t seed;
    const char *source;
    size_t slice;
    _Atomic uint64_t damage;
} host_job;

static void run_slice(void *argument, size_t index, int worker) {
    (void)worker;
    host_job *job = argument;
    job->work(job, index * job->slice, SK_MIN((index + 1) * job->slice, job->size));
}

// One slice a thread, because memcpy bypasses the cache only when it is given a long run.
static void run_on_host(skerry_context *context, host_job *job) {
    const int threads = sk_thread_count(context, &(skerry_execution){0});
    const size_t share = SK_MAX(job->size / threads, SMALLEST_SLICE);
    job->slice = SK_ROUND_UP(share + 1, BLOCK_BYTES);
    sk_pool_run(&context->pool, threads, SK_CEIL_DIV(job->size, job->slice), run_slice, job);
}

static void make_block(const host_job *job, size_t at, uint64_t words[BLOCK_WORDS]) {
    const uint64_t first = (job->offset + at) / sizeof *words;
    for (size_t i = 0; i < BLOCK_WORDS; i++) words[i] = sk_pattern_word(job->seed, first + i);
}

static void write_slice(host_job *job, size_t begin, size_t end) {
    uint64_t words[BLOCK_WORDS];
    for (size_t at = begin; at < end; at += BLOCK_BYTES) {
        make_block(job, at, words);
        memcpy(job->data + at, words, SK_MIN(end - at, BLOCK_BYTES));
    }
}

static void verify_slice(host_job *job, size_t begin, size_t end) {
    uint64_t words[BLOCK_WORDS];
    for (size_t at = begin; at < end; at += BLOCK_BYTES) {
        make_block(job, at, words);
        if (!memcmp(job->data + at, words, SK_MIN(end - at, BLOCK_BYTES))) continue;
        size_t same = 0;
        while (same < BLOCK_BYTES - 1 && job->data[at + same] == ((char *)words)[same]) same++;
        const uint64_t offset = job->offset + at + same;
        uint64_t earliest = job->damage;
        while (offset < earliest && !atomic_compare_exchange_weak(&job->damage, &earliest, offset))
            continue;
        return;
    }
}

static void erase_slice(host_job *job, size_t begin, size_t end) {
    memset(job->data + begin, 0, end - begin);
}

static void copy_slice(host_job *job, size_t begin, size_t end) {
    memcpy(job->data + begin, job->source + begin, end - begin);
}

void sk_copy_on_host(skerry_context *context, char *to, const char *from, size_t size) {
    run_on_host(context, &(host_job){copy_slice, to, size, .source = from});
}

void sk_payload_release(sk_payload_tools *tools) {
    sk_buffer_release(&tools->staging);
    sk_buffer_release(&tools->bounce);
}

// Makes `helper` ready to carry pieces of `buffer`.
static skerry_status prepare(sk_buffer *helper, sk_buffer_kind kind, const sk_buffer *buffer) {
    const size_t size = SK_MIN(buffer->size, SK_STAGING_BYTES);
    const bool reaches = kind != SK_BUFFER_DEVICE || helper->gpu == buffer->gpu;
    if (sk_buffer_holds(helper, size) && reaches) return SKERRY_OK;
    sk_buffer_release(helper);
    return sk_buffer_allocate(helper, kind, buffer->gpu, size, NULL);
}

// Copies on GPU `gpu`, or zeroes `to` if there is no `from`, and waits.
static skerry_status move(int gpu, char *to, const char *from, size_t size) {
    sk_queue queue;
    SK_TRY(sk_gpu_open(&queue, gpu));
    const skerry_status status =
        from ? sk_queue_copy(&queue, to, from, size) : sk_queue_fill(&queue, to, 0, size);
    return sk_queue_close(&queue, status ? status : sk_queue_wait(&queue));
}

skerry_status sk_payload_write(sk_payload_tools *tools, const sk_buffer *buffer, uint64_t seed) {
    if (buffer->kind != SK_BUFFER_DEVICE) {
        run_on_host(tools->context, &(host_job){write_slice, buffer->data, buffer->size, 0, seed});
        return SKERRY_OK;
    }
    SK_TRY(prepare(&tools->staging, SK_BUFFER_PINNED, buffer));
    for (size_t at = 0; at < buffer->size; at += SK_STAGING_BYTES) {
        host_job job = {write_slice, tools->staging.data,
                        SK_MIN(buffer->size - at, SK_STAGING_BYTES), at, seed};
        run_on_host(tools->context, &job);
        SK_TRY(move(buffer->gpu, buffer->data + at, job.data, job.size));
    }
    return SKERRY_OK;
}

skerry_status sk_payload_erase(sk_payload_tools *tools, const sk_buffer *buffer, size_t size) {
    if (buffer->kind == SK_BUFFER_DEVICE) return move(buffer->gpu, buffer->data, NULL, size);
    run_on_host(tools->context, &(host_job){erase_slice, buffer->data, size});
    return SKERRY_OK;
}

static skerry_status fetch(sk_payload_tools *tools, const sk_buffer *buffer, size_t at,
                           size_t size) {
    const char *from = buffer->data + at;
    if (buffer->kind == SK_BUFFER_WRITE_COMBINED) {
        SK_TRY(prepare(&tools->bounce, SK_BUFFER_DEVICE, buffer));
        SK_TRY(move(buffer->gpu, tools->bounce.data, from, size));
        from = tools->bounce.data;
    }
    SK_TRY(prepare(&tools->staging, SK_BUFFER_PINNED, buffer));
    return move(buffer->gpu, tools->staging.data, from, size);
}

skerry_status sk_payload_verify(sk_payload_tools *tools, const sk_buffer *buffer, size_t size,
                                uint64_t seed, uint64_t *damage) {
    const bool readable = buffer->kind == SK_BUFFER_PAGEABLE || buffer->kind == SK_BUFFER_PINNED;
    const size_t piece = readable ? size : SK_STAGING_BYTES;
    host_job job = {verify_slice, .seed = seed, .damage = SK_INTACT};
    for (; job.offset < size && job.damage == SK_INTACT; job.offset += piece) {
        job.size = SK_MIN(size - job.offset, piece);
        if (!readable) SK_TRY(fetch(tools, buffer, job.offset, job.size));
        job.data = readable ? buffer->data : tools->staging.data;
        run_on_host(tools->context, &job);
    }
    *damage = job.damage;
    return SKERRY_OK;
}
