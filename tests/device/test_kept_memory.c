// The GPU memory and pinned memory that is kept between calls: its bound, and giving it back.
#include "core/basics.h"
#include "device/memory.h"
#include "device/memory_pool.h"
#include "device/pinned.h"
#include "label/backend.h"
#include "sim/driver_extras.h"
#include "sim/sim.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { CONTEXTS = 8, LARGE = 256 << 20 };

static skerry_context *contexts[CONTEXTS];
static CUmemoryPool pools[CONTEXTS];

static int create_contexts(void **state) {
    for (int i = 0; i < CONTEXTS; i++) assert_ok(skerry_context_create(&contexts[i]));
    return 0;
}

static int destroy_contexts(void **state) {
    for (int i = 0; i < CONTEXTS; i++) skerry_context_destroy(contexts[i]);
    if (simulated) assert_int_equal(SIM(skerry_sim_live_allocations)(), 0);
    if (simulated) assert_int_equal(SIM(skerry_sim_live_handles)(), 0);
    return 0;
}

// The GPU's free memory would count other processes too.
static uint64_t bytes_in_pools(void) {
    uint64_t total = 0;
    for (int i = 0; i < CONTEXTS; i++) {
        uint64_t bytes = 0;
        if (i && pools[i] == pools[0]) continue;
        assert_int_equal(
            SIM(cuMemPoolGetAttribute)(pools[i], SIM_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &bytes), 0);
        total += bytes;
    }
    return total;
}

// Each context holds a large allocation, all at the same time.
static void use_pools(void) {
    sk_queue queue;
    void *held[CONTEXTS];
    assert_ok(sk_queue_open(&queue, NULL, 0, NULL));
    for (int i = 0; i < CONTEXTS; i++) {
        assert_ok(skerry_pool_allocate(contexts[i], location, NULL, LARGE, &held[i]));
        assert_ok(SK_DRIVER(cuPointerGetAttributes, 1,
                            &(CUpointer_attribute){SIM_POINTER_ATTRIBUTE_MEMPOOL_HANDLE},
                            &(void *){&pools[i]}, (CUdeviceptr)held[i]));
    }
    for (int i = 0; i < CONTEXTS; i++) assert_ok(sk_queue_free(&queue, held[i], SKERRY_OK));
    assert_ok(sk_queue_close(&queue, sk_queue_wait(&queue)));
}

static bool counts_stripes(skerry_context *own) {
    enum { SIDE = 16 };
    uint8_t pixels[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) pixels[i] = i % 2;
    const skerry_array image = {pixels, SKERRY_UINT8, 2, (int64_t[]){SIDE, SIDE}};
    int64_t count = 0;
    return !skerry_label(own, &image, NULL, 1, &count, &(skerry_label_options){{"cuda:0"}}) &&
           count == SIDE / 2;
}

static void gpu_memory_is_kept_under_one_bound_until_it_is_released(void **state) {
    for (int round = 0; round < 2; round++) {
        use_pools();
        assert_in_range(bytes_in_pools(), LARGE, SK_MOST_KEPT_ON_GPU);
        assert_true(counts_stripes(contexts[0]));
        assert_ok(skerry_release_memory());
        assert_int_equal(bytes_in_pools(), 0);
        if (simulated) assert_int_equal(SIM(skerry_sim_live_allocations)(), 0);
    }
}

static void contexts_share_their_pinned_memory(void **state) {
    if (!simulated) skip();
    const int64_t count = 1 << 15;
    const skerry_array zeros = {calloc(count, sizeof(float)), SKERRY_FLOAT32, 1, &count};
    size_t for_one = 0;
    for (int i = 0; i < CONTEXTS; i++) {
        double total;
        assert_ok(
            skerry_sum(contexts[i], &zeros, 1, &total, &(skerry_schedule_options){{"cuda:0"}}));
        if (!i) for_one = SIM(skerry_sim_pinned_bytes)();
    }
    assert_true(for_one > 0);
    assert_int_equal(SIM(skerry_sim_pinned_bytes)(), for_one);
    assert_ok(skerry_release_memory());
    assert_int_equal(SIM(skerry_sim_pinned_bytes)(), 0);
    free(zeros.data);
}

static void pinned_memory_is_kept_under_one_bound(void **state) {
    if (!simulated) skip();
    sk_buffer held[CONTEXTS] = {0};
    for (int i = 0; i < CONTEXTS; i++) assert_ok(sk_pinned_borrow(&held[i], 0, LARGE, NULL));
    for (int i = 0; i < CONTEXTS; i++) sk_pinned_return(&held[i]);
    assert_int_equal(SIM(skerry_sim_pinned_bytes)(), SK_MOST_KEPT_PINNED);
    sk_release_kept_pinned();
}

static atomic_int working, wrong;

// Its contexts come and go, and with the last of them the pool.
static void *work(void *unused) {
    for (int round = 0; round < 20; round++) {
        skerry_context *own = NULL;
        wrong += skerry_context_create(&own) || !counts_stripes(own) || !counts_stripes(own);
        skerry_context_destroy(own);
    }
    working--;
    return NULL;
}

static void releasing_is_safe_while_other_threads_work(void **state) {
    pthread_t threads[3];
    working = SK_COUNT_OF(threads);
    for (size_t i = 0; i < SK_COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, NULL), 0);
    while (working) wrong += skerry_release_memory() != SKERRY_OK;
    for (size_t i = 0; i < SK_COUNT_OF(threads); i++) pthread_join(threads[i], NULL);
    assert_int_equal(wrong, 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, create_contexts, destroy_contexts)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(gpu_memory_is_kept_under_one_bound_until_it_is_released),
        TEST(contexts_share_their_pinned_memory),
        TEST(pinned_memory_is_kept_under_one_bound),
        TEST(releasing_is_safe_while_other_threads_work),
    };
    if (skerry_release_memory() || sk_driver.cuInit) return EXIT_FAILURE; // it must not start CUDA
    RUN_ON_BACKEND(tests);
}
