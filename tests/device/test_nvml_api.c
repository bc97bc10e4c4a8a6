// Skerry's declarations of NVML agree with NVIDIA's header.
#if __has_include(<nvml.h>) // linters also read this file where the build leaves it out
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // old drivers have only the old names
#include <nvml.h>

#include "device/nvml_api.h"
#include "testing.h"

static void functions_and_constants_agree(void **state) {
#define CHECK_FUNCTION(symbol, parameters)                                                         \
    assert_true(__builtin_types_compatible_p(__typeof__(symbol), nvmlReturn_t parameters));
#define CHECK_CONSTANT(name, value) assert_int_equal(value, name);
#define CHECK_SLOWDOWN(name, value, theirs)                                                        \
    assert_int_equal(value, nvmlClocksThrottleReason##theirs);
    SK_NVML_FUNCTIONS(CHECK_FUNCTION)
    SK_NVML_CONSTANTS(CHECK_CONSTANT)
    SK_NVML_SLOWDOWNS(CHECK_SLOWDOWN)
}

static void structs_have_their_layouts(void **state) {
    assert_int_equal(sizeof(sk_nvml_memory), sizeof(nvmlMemory_t));
    assert_int_equal(offsetof(sk_nvml_memory, free), offsetof(nvmlMemory_t, free));
    assert_int_equal(sizeof(sk_nvml_utilization), sizeof(nvmlUtilization_t));
    assert_int_equal(offsetof(sk_nvml_utilization, gpu), offsetof(nvmlUtilization_t, gpu));
    assert_int_equal(sizeof(sk_nvml_field), sizeof(nvmlFieldValue_t));
    assert_int_equal(offsetof(sk_nvml_field, type), offsetof(nvmlFieldValue_t, valueType));
    assert_int_equal(offsetof(sk_nvml_field, result), offsetof(nvmlFieldValue_t, nvmlReturn));
    assert_int_equal(offsetof(sk_nvml_field, value), offsetof(nvmlFieldValue_t, value));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(functions_and_constants_agree),
                                       cmocka_unit_test(structs_have_their_layouts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#endif
