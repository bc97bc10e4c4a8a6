// Test arrays on the host or on a GPU.
#include "backend.h"

#include "device/launch.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

skerry_context *context;
skerry_location location;
bool simulated;

enum { PATTERN = 0xcd };

void *driver_symbol(const char *name) {
    return dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), name);
}

uint64_t from_environment(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

bool open_backend(void) {
    extern sk_module sk_runs_kernels;
    const char *device = getenv("SKERRY_TEST_DEVICE"), *isa = getenv("SKERRY_ISA"), *missing = NULL;
    location = device && !strcmp(device, "cuda") ? SKERRY_CUDA(0) : SKERRY_HOST;
    if (skerry_context_create(&context) || (location != SKERRY_HOST && sk_require_gpu(0)))
        missing = skerry_error_message();
    else if (isa && strcmp(isa, skerry_context_isa(context)) != 0)
        missing = "the processor lacks this instruction set";
    else if (location != SKERRY_HOST && !sk_runs_kernels.image)
        missing = "this build has no kernels";
    if (missing) {
        printf("skipped: %s\n", missing);
        close_backend();
    }
    simulated = !missing && location != SKERRY_HOST && driver_symbol("skerry_sim_launches");
    return !missing;
}

void close_backend(void) { skerry_context_destroy(context); }

static sk_queue open_queue(skerry_location where) {
    sk_queue queue;
    assert_ok(sk_queue_open(&queue, context, where - SKERRY_CUDA(0), NULL));
    return queue;
}

void *allocate_at(skerry_location where, size_t bytes) {
    if (where == SKERRY_HOST) return malloc(bytes + !bytes);
    const sk_queue queue = open_queue(where);
    CUdeviceptr address = 0;
    assert_ok(sk_queue_close(&queue, SK_DRIVER(cuMemAlloc_v2, &address, bytes + !bytes)));
    return (void *)address;
}

void free_at(skerry_location where, void *data) {
    if (where == SKERRY_HOST) {
        free(data);
        return;
    }
    const sk_queue queue = open_queue(where);
    assert_ok(sk_queue_close(&queue, SK_DRIVER(cuMemFree_v2, (CUdeviceptr)data)));
}

void copy_at(skerry_location where, void *to, const void *from, size_t bytes) {
    if (where == SKERRY_HOST) {
        if (to != from && bytes) memcpy(to, from, bytes);
        return;
    }
    const sk_queue queue = open_queue(where);
    assert_ok(sk_queue_copy(&queue, to, from, bytes));
    assert_ok(sk_queue_close(&queue, sk_queue_wait(&queue)));
}

buffer *make_buffer(skerry_location where, skerry_type type, int ndim, const int64_t *shape,
                    layout kind) {
    buffer *array = calloc(1, sizeof *array);
    const int64_t size = (int64_t)skerry_type_size(type);
    int64_t step = kind == EVERY_OTHER ? 2 * size : size, reach = 0;
    array->elements = 1;
    array->offset = kind == MISALIGNED;
    for (int i = 0; i < ndim; i++) {
        const int axis = kind == FORTRAN ? i : ndim - 1 - i;
        const int64_t last = shape[axis] ? shape[axis] - 1 : 0;
        array->shape[axis] = shape[axis];
        array->elements *= shape[axis];
        array->strides[axis] = kind == REVERSED ? -step : step;
        if (kind == REVERSED) array->offset += last * step;
        reach += last * step;
        step = step * (last + 1) + (kind == PADDED ? 3 * size : 0);
    }
    array->bytes = reach + size + (kind == MISALIGNED);
    array->memory = allocate_at(where, array->bytes);
    array->mirror = where == SKERRY_HOST ? array->memory : allocate_at(SKERRY_HOST, array->bytes);
    memset(array->mirror, PATTERN, array->bytes);
    array->view = (skerry_array){array->memory + array->offset,
                                 type,
                                 ndim,
                                 array->shape,
                                 kind == CONTIGUOUS ? NULL : array->strides,
                                 where};
    upload(array);
    return array;
}

void free_buffer(buffer *array) {
    if (!array) return;
    if (array->mirror != array->memory) free(array->mirror);
    free_at(array->view.location, array->memory);
    free(array);
}

static char *element(const buffer *array, int64_t index) {
    if (!array->view.strides) return array->mirror + index * skerry_type_size(array->view.type);
    char *address = array->mirror + array->offset;
    for (int axis = array->view.ndim - 1; axis >= 0; index /= array->shape[axis--])
        address += index % array->shape[axis] * array->strides[axis];
    return address;
}

uint64_t get_bits(const buffer *array, int64_t index) {
    uint64_t bits = 0;
    memcpy(&bits, element(array, index), skerry_type_size(array->view.type));
    return bits;
}

void set_bits(buffer *array, int64_t index, uint64_t bits) {
    memcpy(element(array, index), &bits, skerry_type_size(array->view.type));
}

void upload(const buffer *array) {
    copy_at(array->view.location, array->memory, array->mirror, array->bytes);
}

void download(buffer *array) {
    copy_at(array->view.location, array->mirror, array->memory, array->bytes);
}

void assert_gaps_untouched(buffer *array) {
    if (!array->view.strides) return;
    for (int64_t index = 0; index < array->elements; index++)
        set_bits(array, index, PATTERN * 0x0101010101010101u);
    for (size_t i = 0; i < array->bytes; i++)
        if ((uint8_t)array->mirror[i] != PATTERN) fail_msg("byte %zu between elements changed", i);
}
