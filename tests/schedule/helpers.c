// Random choices, device lists and arrays of floats.
#include "helpers.h"

#include "core/reals.h"
#include "device/driver.h"

static const char *const lists[] = {"cuda", "cpu,cuda", "cuda:0,cuda:0", "cpu", NULL};

uint64_t random_below(uint64_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint64_t)((unsigned __int128)state * limit >> 64);
}

skerry_location random_location(void) {
    if (location == SKERRY_HOST || !random_below(3)) return SKERRY_HOST;
    return SKERRY_CUDA((int)random_below(sk_driver.gpu_count));
}

size_t device_list_count(void) { return location == SKERRY_HOST ? 2 : SK_COUNT_OF(lists); }

skerry_schedule_options options_for(size_t list) {
    return on_devices(lists[SK_COUNT_OF(lists) - 1 - list % device_list_count()], NULL);
}

skerry_schedule_options on_devices(const char *devices, skerry_timeline **timeline) {
    return (skerry_schedule_options){{devices, 1 + (int)random_below(6)}, timeline};
}

uint64_t lanes_used(const skerry_timeline *timeline) {
    uint64_t lanes = 0;
    for (size_t i = 0; i < timeline->count; i++) lanes |= (uint64_t)1 << timeline->spans[i].lane;
    return lanes;
}

double get_real(const buffer *array, int64_t index) {
    const uint64_t bits = get_bits(array, index);
    return array->view.type == SKERRY_FLOAT32 ? sk_float_of_bits(bits) : sk_double_of_bits(bits);
}

void set_real(buffer *array, int64_t index, double value) {
    const float narrow = (float)value;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    set_bits(array, index, array->view.type == SKERRY_FLOAT32 ? bits : sk_bits_of_double(value));
}

buffer *make_halves(skerry_location where, int64_t count) {
    buffer *array = make_buffer(where, SKERRY_FLOAT32, 1, &count, CONTIGUOUS);
    for (int64_t i = 0; i < count; i++) ((float *)array->mirror)[i] = 0.5f;
    upload(array);
    return array;
}
