// Unusual memory, too little of it, and a driver that fails.
#include "device/buffer.h"
#include "helpers.h"
#include "sim/sim.h"

#include <math.h>

static void assert_sum(skerry_context *own, const skerry_array *array,
                       const skerry_schedule_options *options) {
    double total = 0;
    assert_ok(skerry_sum(own, array, 1, &total, options));
    assert_true(total == (double)*array->shape * 0.5);
}

// Managed memory can hang a real GPU that is shared, so only the simulator is given any.
void managed_and_pinned_memory_work(void **state) {
    if (location == SKERRY_HOST) skip();
    const int64_t count = 200 * 500, shape[] = {200, 500};
    for (int managed = 0; managed <= simulated; managed++) {
        sk_buffer memory;
        assert_ok(sk_buffer_allocate(&memory, SK_BUFFER_PINNED, 0, (count + *shape) * sizeof(float),
                                     NULL));
        unsigned long long address = (uintptr_t)memory.data;
        sk_queue queue;
        assert_ok(sk_queue_open(&queue, NULL, 0, NULL));
        if (managed) assert_int_equal(SIM(cuMemAllocManaged)(&address, memory.size, 1), 0);
        assert_ok(sk_queue_close(&queue, SKERRY_OK));
        float *values = (float *)address;
        for (int64_t i = 0; i < count; i++) values[i] = 0.5f;
        const skerry_location where = managed ? SKERRY_CUDA(1) : SKERRY_HOST;
        const skerry_array all = {values, SKERRY_FLOAT32, 1, &count, NULL, where},
                           matrix = {values, SKERRY_FLOAT32, 2, shape, NULL, where},
                           vector = {values, SKERRY_FLOAT32, 1, shape + 1, NULL, where},
                           result = {values + count, SKERRY_FLOAT32, 1, shape, NULL, where};
        for (size_t list = 0; list < device_list_count(); list++) {
            const skerry_schedule_options options = options_for(list);
            assert_sum(context, &all, &options);
            memset(result.data, 0, *shape * sizeof *values);
            assert_ok(skerry_gemv(context, &matrix, &vector, &result, 1, &options));
            for (int64_t row = 0; row < *shape; row++) assert_true(values[count + row] == 125);
        }
        if (managed) free_at(where, values);
        sk_buffer_release(&memory);
    }
}

void work_streams_through_a_full_gpu(void **state) {
    if (!simulated) skip();
    enum { ROOM = 300000 };
    buffer *array = make_halves(SKERRY_HOST, 1 << 20);
    skerry_context *fresh;
    assert_ok(skerry_context_create(&fresh));
    size_t free_bytes;
    assert_ok(sk_free_memory(0, &free_bytes));
    void *most = allocate_at(location, free_bytes - ROOM);
    assert_sum(fresh, &array->view, &(skerry_schedule_options){{"cuda:0"}});

    // With no room for even one piece, another lane does it all, if there is one.
    assert_ok(sk_free_memory(0, &free_bytes));
    void *rest = allocate_at(location, free_bytes - 1000);
    assert_sum(fresh, &array->view, &(skerry_schedule_options){{"cpu,cuda:0", 1}});
    assert_sum(fresh, &array->view, &(skerry_schedule_options){{"cuda:0,cuda:1"}});
    double total;
    assert_fails(skerry_sum(fresh, &array->view, 1, &total, &(skerry_schedule_options){{"cuda:0"}}),
                 SKERRY_ERROR_MEMORY, "cuda:0");
    free_at(location, most);
    free_at(location, rest);
    skerry_context_destroy(fresh);
    free_buffer(array);
}

// Fails the first call of the driver, then the second, and so on, with a fault or for want of
// memory.
void every_driver_failure_is_clean(void **state) {
    if (!simulated) skip();
    buffer *arrays[] = {make_halves(SKERRY_HOST, 33000), make_halves(SKERRY_CUDA(1), 100),
                        make_halves(SKERRY_CUDA(0), 100)};
    const skerry_array views[] = {arrays[0]->view, arrays[1]->view, arrays[2]->view};
    const size_t allocations = SIM(skerry_sim_live_allocations)(),
                 handles = SIM(skerry_sim_live_handles)();
    for (int fault = 0; fault < 2; fault++) {
        bool pending = false;
        for (long call = 1; !pending; call++) {
            skerry_context *fresh;
            assert_ok(skerry_context_create(&fresh));
            const skerry_schedule_options options = {{"cuda:0,cuda:0", 2}};
            double total = NAN;
            SIM(skerry_sim_fail_call)
            (call, fault ? SK_CUDA_ERROR_LAUNCH_FAILED : SK_CUDA_ERROR_OUT_OF_MEMORY);
            const skerry_status status = skerry_sum(fresh, views, 3, &total, &options);
            pending = SIM(skerry_sim_fail_call)(0, 0);
            assert_true(status ? isnan(total) : total == 16600);
            if (fault) assert_int_equal(status == SKERRY_OK, pending);
            if (fault && status) assert_fails(status, SKERRY_ERROR_DEVICE, "cuda:");
            if (status) assert_sum(fresh, &views[2], &options);
            skerry_context_destroy(fresh);
            assert_int_equal(SIM(skerry_sim_live_allocations)(), allocations);
            assert_int_equal(SIM(skerry_sim_live_handles)(), handles);
        }
    }
    for (int i = 0; i < 3; i++) free_buffer(arrays[i]);
}
