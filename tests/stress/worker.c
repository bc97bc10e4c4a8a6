// Runs each case on one thread of the CPU and then in a random other way, and compares the arenas.
#include "worker.h"

#include "case.h"
#include "core/basics.h"
#include "device/buffer.h"
#include "device/stream.h"
#include "testing.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    CUstream stream;
    sk_buffer expected, pageable, pinned, device, workspace;
    int64_t counts[MOST_IMAGES];

    stress_case reference, tried;
    site at;
    skerry_status expected_status, status;
} track;

struct worker {
    skerry_context *context;
    int64_t most_pixels;
    track tracks[STREAMS];
};

worker *create_worker(int64_t most_pixels) {
    worker *self = calloc(1, sizeof *self);
    const size_t bytes = ARENA_BYTES(most_pixels);
    sk_queue queue;
    self->most_pixels = most_pixels;
    assert_ok(skerry_context_create(&self->context));
    assert_ok(sk_queue_open(&queue, NULL, 0, NULL));
    for (track *t = self->tracks; t < self->tracks + STREAMS; t++) {
        assert_ok(sk_stream_create(&t->stream));
        assert_ok(sk_buffer_allocate(&t->expected, SK_BUFFER_PAGEABLE, 0, bytes, NULL));
        assert_ok(sk_buffer_allocate(&t->pageable, SK_BUFFER_PAGEABLE, 0, bytes, NULL));
        assert_ok(sk_buffer_allocate(&t->pinned, SK_BUFFER_PINNED, 0, bytes, NULL));
        assert_ok(sk_buffer_allocate(&t->device, SK_BUFFER_DEVICE, 0, bytes, NULL));
        assert_ok(sk_buffer_allocate(&t->workspace, SK_BUFFER_DEVICE, 0, bytes / 2, NULL));
        memset(t->expected.data, 1, bytes); // so that their pages do not count as growth
        memset(t->pageable.data, 1, bytes);
    }
    assert_ok(sk_queue_close(&queue, SKERRY_OK));
    return self;
}

void destroy_worker(worker *self) {
    skerry_context_destroy(self->context);
    for (track *t = self->tracks; t < self->tracks + STREAMS; t++) {
        sk_stream_destroy(t->stream);
        sk_buffer *buffers[] = {&t->expected, &t->pageable,  &t->pinned,
                                &t->device,   &t->workspace, NULL};
        for (size_t i = 0; buffers[i]; i++) sk_buffer_release(buffers[i]);
    }
    free(self);
}

static site draw_site(const worker *self, track *t) {
    static const char *const lists[] = {"cuda:0", "cuda", "cpu,cuda", "cuda:0,cuda:0", NULL};
    stress_case *c = &t->tried;
    site at = {self->context, {.threads = 1 + (int32_t)draw_below(c, 3)}};
    if (!draw_below(c, 4)) {
        at.execution.device = lists[draw_below(c, SK_COUNT_OF(lists))];
        at.arena = draw_below(c, 2) ? t->pinned.data : t->pageable.data;
        return at;
    }
    at.arena = t->device.data;
    at.where = SKERRY_CUDA(0);
    at.execution.stream = t->stream;
    if (c->action != CLEAN && !draw_below(c, 3)) at.counts = t->counts;
    if (draw_below(c, 2)) return at;
    at.execution.workspace = t->workspace.data;
    at.execution.workspace_size = t->workspace.size;
    return at;
}

static void copy_on_stream(const track *t, void *to, const void *from, size_t bytes, bool wait) {
    sk_queue queue;
    assert_ok(sk_queue_open(&queue, NULL, 0, t->stream));
    assert_ok(sk_queue_copy(&queue, to, from, bytes));
    assert_ok(sk_queue_close(&queue, wait ? sk_queue_wait(&queue) : SKERRY_OK));
}

static char *host_side(const track *t) { return t->at.where ? t->pinned.data : t->at.arena; }

static void prepare(const worker *self, track *t, uint64_t seed) {
    draw_case(&t->reference, seed, self->most_pixels, t->expected.data);
    t->tried = t->reference;
    t->at = draw_site(self, t);
    memcpy(host_side(t), t->expected.data, t->tried.end);
    t->expected_status =
        run_case(&t->reference, &(site){self->context, {"cpu", 1}, t->expected.data});
}

static void start(track *t) {
    if (t->at.where) copy_on_stream(t, t->at.arena, host_side(t), t->tried.end, false);
    t->status = run_case(&t->tried, &t->at);
    // Narrow labels may run out.
    if (t->status && t->status != SKERRY_ERROR_OVERFLOW)
        printf("SKERRY_TEST_SEED=%" PRIu64 ": %s\n", t->tried.seed, skerry_error_message());
}

// The GPU's trigonometric functions round differently.
static bool are_close(double a, double b) {
    return a == b || (isnan(a) && isnan(b)) || fabs(a - b) <= 1e-12 * (1 + fabs(b));
}

// Returns the offset of the first difference, or the arena's end.
static size_t compare(const stress_case *c, const char *got, const char *expected) {
    size_t at = 0;
    if (memcmp(got, expected, c->exact_end) != 0) {
        while (got[at] == expected[at]) at++;
        return at;
    }
    at = c->reals;
    while (at < c->end && are_close(*(double *)(got + at), *(double *)(expected + at))) at += 8;
    return at;
}

static bool finish(track *t) {
    const stress_case *c = &t->tried;
    char *got = host_side(t);
    if (t->at.where) copy_on_stream(t, got, t->at.arena, c->end, true);
    if (t->at.counts) memcpy(got + c->counts, t->counts, c->images * sizeof *t->counts);
    if (t->status == SKERRY_ERROR_OVERFLOW && t->expected_status == t->status) return true;
    const size_t difference = compare(c, got, t->expected.data);
    if (!t->status && !t->expected_status && c->rows == t->reference.rows && difference == c->end)
        return true;
    printf("SKERRY_TEST_SEED=%" PRIu64 ": action %d, location %d, device %s: status %d for %d, "
           "%" PRId64 " rows for %" PRId64 ", first difference at %zu (counts at %zu, table at "
           "%zu, its doubles at %zu)\n",
           c->seed, c->action, t->at.where,
           t->at.execution.device ? t->at.execution.device : "auto", t->status, t->expected_status,
           c->rows, t->reference.rows, difference, c->counts, c->table, c->reals);
    return false;
}

int run_cases(worker *self, uint64_t first_seed, int count) {
    int wrong = 0;
    for (int i = 0; i < count; i++) prepare(self, &self->tracks[i], first_seed + i);
    for (int i = 0; i < count; i++) start(&self->tracks[i]);
    for (int i = 0; i < count; i++) wrong += !finish(&self->tracks[i]);
    return wrong;
}
