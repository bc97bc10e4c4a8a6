// Random calls to label, measure, clean and compress, from several threads and streams. Each must
// give the CPU's result, and the use of memory must stay flat.
//
// SKERRY_TEST_TRIALS sets how many, and SKERRY_TEST_SEED the first one's seed.
#include "blocks/divide.h"
#include "core/basics.h"
#include "core/pool.h"
#include "device/buffer.h"
#include "faults/system.h"
#include "image/spread.h"
#include "label/backend.h"
#include "os/clock.h"
#include "worker.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_WORKERS = 16, REPORTS = 10, MOST_WRONG = 20 };
enum { LEAST_FOR_FLATNESS = 20000 }; // fewer cases are all warm-up

static worker *workers[MOST_WORKERS];
static int worker_count;
static sk_pool *pool;
static atomic_int wrong;

typedef struct {
    uint64_t first, end;
} seeds;

static void run_some(void *argument, size_t index, int thread) {
    const seeds *range = argument;
    const uint64_t first = range->first + index * STREAMS;
    if (wrong < MOST_WRONG)
        wrong += run_cases(workers[thread], first, (int)SK_MIN(range->end - first, STREAMS));
}

// The tuning is global, so it changes only between spells. It follows from the seed, so a case can
// be repeated alone.
static void run_seeds(seeds range) {
    const uint64_t spell = simulated ? 10 : 500;
    const struct sk_image_tuning usual = sk_image_tuning;
    const struct sk_block_tuning usual_blocks = sk_block_tuning;
    const int64_t usual_pixels = sk_spread_pixels;
    while (range.first < range.end) {
        const uint64_t number = range.first / spell;
        seeds part = {range.first, SK_MIN((number + 1) * spell, range.end)};
        if (number % 2) sk_image_tuning.single_launch = false;
        if (number % 5 == 4) sk_image_tuning.narrow_ids = 0;
        if (number % 3) sk_spread_pixels = 1000;
        if (number % 4 == 3) sk_block_tuning.least_pixels = 200;
        sk_pool_run(&pool, worker_count, SK_CEIL_DIV(part.end - part.first, STREAMS), run_some,
                    &part);
        sk_image_tuning = usual;
        sk_block_tuning = usual_blocks;
        sk_spread_pixels = usual_pixels;
        range.first = part.end;
    }
}

// In megabytes. The GPU's figure includes other processes.
typedef struct {
    double host, heap, device; // `heap` is what has been allocated and not freed
    // What the C library holds for later. Each thread's arena keeps up to 64 MiB at its end, which
    // malloc_trim leaves resident.
    double freed;
} memory_use;

static memory_use read_memory(size_t free_at_first) {
    size_t free_bytes = 0, pages = 0;
    malloc_trim(0);
    FILE *file = fopen("/proc/self/statm", "r");
    assert_true(file && fscanf(file, "%*u %zu", &pages) == 1);
    fclose(file);
    assert_ok(sk_free_memory(0, &free_bytes));
    const struct mallinfo2 heap = mallinfo2();
    return (memory_use){(double)pages * (double)sysconf(_SC_PAGESIZE) / 1e6,
                        (double)(heap.uordblks + heap.hblkhd) / 1e6,
                        ((double)free_at_first - (double)free_bytes) / 1e6,
                        (double)heap.fordblks / 1e6};
}

// Scratch is kept for the largest call so far, so a little growth may come late.
static bool is_flat(double halfway, double last) { return last <= 1.05 * halfway + 64; }

static void gpu_equals_cpu_in_flat_memory(void **state) {
    const uint64_t first = from_environment("SKERRY_TEST_SEED", 0),
                   total = from_environment("SKERRY_TEST_TRIALS", 100000);
    const long blocks = live_heap_blocks();
    const double began = sk_seconds();
    size_t free_at_first;
    assert_ok(sk_free_memory(0, &free_at_first));
    worker_count = SK_MIN(SK_MAX(skerry_default_threads(), 3), simulated ? 3 : MOST_WORKERS);
    for (int i = 0; i < worker_count; i++)
        workers[i] = create_worker(simulated ? 1 << 12 : 1 << 17);

    memory_use uses[REPORTS];
    printf("%d threads\n%8s %8s %8s %10s %10s %10s %10s\n", worker_count, "cases", "wrong",
           "seconds", "host MB", "heap MB", "freed MB", "device MB");
    for (uint64_t i = 0; i < REPORTS; i++) {
        const uint64_t done = total * (i + 1) / REPORTS;
        run_seeds((seeds){first + total * i / REPORTS, first + done});
        uses[i] = read_memory(free_at_first);
        printf("%8zu %8d %8.1f %10.1f %10.1f %10.1f %10.1f\n", (size_t)done, wrong,
               sk_seconds() - began, uses[i].host, uses[i].heap, uses[i].freed, uses[i].device);
        fflush(stdout);
        assert_true(wrong < MOST_WRONG);
    }
    for (int i = 0; i < worker_count; i++) destroy_worker(workers[i]);
    sk_pool_destroy(pool);
    assert_ok(skerry_release_memory());
    const memory_use left = read_memory(free_at_first);
    printf("%26s %10.1f %10.1f %10.1f %10.1f\n", "with no contexts", left.host, left.heap,
           left.freed, left.device);

    assert_int_equal(wrong, 0);
    assert_int_equal(live_heap_blocks(), blocks);
    if (simulated) assert_true(left.device == 0);
    if (total < LEAST_FOR_FLATNESS) return;
    const memory_use halfway = uses[REPORTS / 2 - 1], last = uses[REPORTS - 1];
    assert_true(is_flat(halfway.host - halfway.freed, last.host - last.freed));
    assert_true(is_flat(halfway.device, last.device));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(gpu_equals_cpu_in_flat_memory)};
    setenv("SKERRY_TEST_DEVICE", "cuda", true);
    RUN_ON_BACKEND(tests);
}
