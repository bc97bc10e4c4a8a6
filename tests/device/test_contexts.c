// Calls on a share of a GPU, and on the streams of other contexts than the primary one.
#include "device/stream.h"
#include "label/backend.h"
#include "sim/driver_extras.h"
#include "sim/sim.h"

#define DRIVER(function, ...) assert_int_equal(sk_driver.function(__VA_ARGS__), 0)
#define EXTRA(function, ...) assert_int_equal(SIM(function)(__VA_ARGS__), 0)

static buffer *image, *labels;
static int64_t stripes;
static CUcontext primary, own;
static CUgreenCtx green;
static CUstream stream;

// The whole GPU holds all of the image's tiles at once, and the green context does not.
static int set_up(void **state) {
    const int64_t shape[] = {simulated ? 128 : 2048, simulated ? 256 : 2048};
    stripes = shape[0] / 2;
    image = make_buffer(location, SKERRY_UINT8, 2, shape, CONTIGUOUS);
    labels = make_buffer(location, SKERRY_INT32, 2, shape, CONTIGUOUS);
    for (int64_t i = 0; i < image->elements; i++) set_bits(image, i, i / shape[1] % 2);
    upload(image);
    assert_ok(sk_primary_context(0, &primary));
    return 0;
}

static void enter_ordinary_context(void) {
    EXTRA(cuCtxCreate_v2, &own, 0, 0);
    assert_ok(sk_stream_create(&stream));
}

static void enter_green_context(void) {
    if (!SIM(cuGreenCtxCreate)) skip();
    CUdevResource whole, share;
    void *description;
    EXTRA(cuDeviceGetDevResource, 0, &whole, SK_CU_DEV_RESOURCE_TYPE_SM);
    EXTRA(cuDevSmResourceSplitByCount, &share, &(unsigned){1}, &whole, NULL, 0, simulated ? 1 : 16);
    EXTRA(cuDevResourceGenerateDesc, &description, &share, 1);
    EXTRA(cuGreenCtxCreate, &green, description, 0, SIM_GREEN_CTX_DEFAULT_STREAM);
    EXTRA(cuCtxFromGreenCtx, &own, green);
    DRIVER(cuCtxSetCurrent, own);
    assert_ok(sk_stream_create(&stream));
}

static int tear_down(void **state) {
    sk_stream_destroy(stream);
    DRIVER(cuCtxSetCurrent, NULL);
    free_buffer(image);
    free_buffer(labels);
    if (green) EXTRA(cuGreenCtxDestroy, green);
    if (own && !green) EXTRA(cuCtxDestroy_v2, own);
    own = NULL;
    green = NULL;
    stream = NULL;
    return 0;
}

static skerry_status label_on(CUstream chosen, int64_t *count) {
    return skerry_label(context, &image->view, &labels->view, 1, count,
                        &(skerry_label_options){.execution.stream = chosen});
}

static void assert_stripes(void) {
    download(labels);
    for (int64_t i = 0; i < labels->elements; i++) {
        const int64_t row = i / labels->shape[1];
        assert_int_equal(get_bits(labels, i), row % 2 ? row / 2 + 1 : 0);
    }
}

// A refused launch could break a capture, so none is even tried.
static void a_green_contexts_stream_works(void **state) {
    enter_green_context();
    int64_t count = 0;
    assert_ok(label_on(stream, &count));
    assert_int_equal(count, stripes);
    assert_stripes();
    if (simulated) assert_int_equal(SIM(skerry_sim_refused_launches)(), 0);

    // The labels are tiny floats, whose sum is exact.
    skerry_array reals = labels->view;
    reals.type = SKERRY_FLOAT32;
    double total = 0;
    assert_ok(
        skerry_sum(context, &reals, 1, &total, &(skerry_schedule_options){{.stream = stream}}));
    const int64_t sum = labels->shape[1] * stripes * (stripes + 1) / 2;
    assert_true(total == (double)sum * 0x1p-149);
}

// The simulated GPU is under MPS, whose share shows only when a launch is refused.
static void a_share_of_the_whole_process_is_learnt_once(void **state) {
    if (!simulated) skip();
    for (int call = 0; call < 2; call++) assert_ok(label_on(NULL, NULL));
    assert_stripes();
    assert_int_equal(SIM(skerry_sim_refused_launches)(), 1);
}

static void without_pools_a_capture_needs_a_workspace(void **state) {
    int pools = 0;
    DRIVER(cuDeviceGetAttribute, &pools, SK_CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 0);
    if (!simulated || pools) skip();
    skerry_label_options options = {0};
    skerry_execution *execution = &options.execution;
    assert_ok(skerry_label_workspace_size(&image->view, 1, NULL, &execution->workspace_size));
    execution->workspace = allocate_at(location, execution->workspace_size);
    const size_t waits = SIM(skerry_sim_waits)();
    SIM(skerry_sim_set_capturing)(true);
    assert_fails(label_on(NULL, NULL), SKERRY_ERROR_ARGUMENT, "without a workspace");
    assert_ok(skerry_label(context, &image->view, &labels->view, 1, NULL, &options));
    SIM(skerry_sim_set_capturing)(false);
    assert_int_equal(SIM(skerry_sim_waits)(), waits);
    assert_stripes();
    free_at(location, execution->workspace);
}

static void another_contexts_stream_is_refused_by_name(void **state) {
    enter_ordinary_context();
    assert_fails(label_on(stream, NULL), SKERRY_ERROR_ARGUMENT, "primary context of cuda:0");
    skerry_array reals = labels->view;
    reals.type = SKERRY_FLOAT32;
    double total = 0;
    assert_fails(
        skerry_sum(context, &reals, 1, &total, &(skerry_schedule_options){{.stream = stream}}),
        SKERRY_ERROR_ARGUMENT, "primary context of cuda:0");
    CUcontext current;
    DRIVER(cuCtxGetCurrent, &current);
    assert_ptr_equal(current, own);
}

// Keeps the context's default stream busy, and returns an event that follows that work.
static CUevent occupy_default_stream(CUcontext owner, char *memory, size_t half) {
    CUevent event;
    DRIVER(cuCtxSetCurrent, owner);
    for (int i = 0; i < (simulated ? 1 : 500); i++)
        DRIVER(cuMemcpyAsync, (CUdeviceptr)memory, (CUdeviceptr)memory + half, half, NULL);
    assert_ok(sk_event_create(&event));
    DRIVER(cuEventRecord, event, NULL);
    DRIVER(cuCtxSetCurrent, own);
    return event;
}

static void assert_default_streams_are_ordered(void) {
    const size_t half = simulated ? 4096 : 64 << 20;
    int64_t count = 0;
    assert_ok(label_on(NULL, &count)); // loads the kernels, which may wait
    CUcontext owners[] = {own, primary};
    for (int i = 0; i < 2; i++) {
        CUdeviceptr memory;
        DRIVER(cuCtxSetCurrent, owners[i]);
        DRIVER(cuMemAlloc_v2, &memory, 2 * half);
        DRIVER(cuMemsetD8Async, memory, 0, 2 * half, NULL);
        CUevent event = occupy_default_stream(owners[i], (char *)memory, half);
        // The call waits for the primary context's stream, or else the caller for its own.
        assert_ok(label_on(NULL, owners[i] == own ? &count : NULL));
        if (owners[i] == primary) DRIVER(cuStreamSynchronize, NULL);
        EXTRA(cuEventQuery, event);
        sk_event_destroy(event);
        DRIVER(cuMemFree_v2, memory);
    }
    assert_stripes();
}

static void another_contexts_default_stream_is_followed(void **state) {
    enter_ordinary_context();
    assert_default_streams_are_ordered();
}

static void a_green_contexts_default_stream_is_followed(void **state) {
    enter_green_context();
    assert_default_streams_are_ordered();
}

// Freeing and waiting are among what another thread's capture forbids by default.
static void calls_leave_another_librarys_capture_alone(void **state) {
    if (!simulated) skip();
    int64_t count = 0;
    SIM(skerry_sim_begin_capture)(false);
    const skerry_status status = label_on(NULL, &count), released = skerry_release_memory();
    assert_true(SIM(skerry_sim_end_capture)());
    assert_ok(status);
    assert_ok(released);

    SIM(skerry_sim_begin_capture)(false);
    DRIVER(cuCtxSetCurrent, primary);
    assert_fails(sk_gpu_wait(), SKERRY_ERROR_DEVICE, "error 900");
    assert_false(SIM(skerry_sim_end_capture)());
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_green_contexts_stream_works),
        TEST(a_share_of_the_whole_process_is_learnt_once),
        TEST(without_pools_a_capture_needs_a_workspace),
        TEST(another_contexts_stream_is_refused_by_name),
        TEST(another_contexts_default_stream_is_followed),
        TEST(a_green_contexts_default_stream_is_followed),
        TEST(calls_leave_another_librarys_capture_alone),
    };
    RUN_ON_BACKEND(tests);
}
