// Unusual memory, and too little of it.
#include "device/buffer.h"
#include "helpers.h"
#include "sim/sim.h"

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
