// Skerry's declarations of the driver API agree with NVIDIA's header.
#include <cuda.h>

#include "device/driver_api.h"
#include "testing.h"

#define STRING(text) #text
#define EXPANDED(text) STRING(text)

static void functions_have_their_exported_names_and_types(void **state) {
#define CHECK_FUNCTION(symbol, parameters)                                                         \
    assert_string_equal(#symbol, EXPANDED(symbol));                                                \
    assert_true(__builtin_types_compatible_p(__typeof__(symbol), CUresult parameters));
    SK_DRIVER_FUNCTIONS(CHECK_FUNCTION)
#define CHECK_TYPE(symbol, parameters)                                                             \
    assert_true(__builtin_types_compatible_p(__typeof__(symbol), CUresult parameters));
    SK_DRIVER_EARLIER_FUNCTIONS(CHECK_TYPE)
}

static void constants_have_their_values(void **state) {
#define CHECK_RESULT(name, value) assert_int_equal(value, CUDA_##name);
#define CHECK_CONSTANT(name, value) assert_int_equal(value, CU_##name);
#define CHECK_ATTRIBUTE(name, value) assert_int_equal(value, CU_DEVICE_ATTRIBUTE_##name);
    SK_DEVICE_ATTRIBUTES(CHECK_ATTRIBUTE)
    SK_DRIVER_RESULTS(CHECK_RESULT)
    SK_DRIVER_CONSTANTS(CHECK_CONSTANT)
}

static void structs_have_their_layouts(void **state) {
    assert_int_equal(sizeof(sk_launch_attribute), sizeof(CUlaunchAttribute));
    assert_int_equal(offsetof(sk_launch_attribute, value), offsetof(CUlaunchAttribute, value));
    assert_int_equal(sizeof(sk_launch_config), sizeof(CUlaunchConfig));
    assert_int_equal(offsetof(sk_launch_config, stream), offsetof(CUlaunchConfig, hStream));
    assert_int_equal(offsetof(sk_launch_config, attribute_count),
                     offsetof(CUlaunchConfig, numAttrs));
    assert_int_equal(sizeof(sk_device_resource), sizeof(CUdevResource));
    assert_int_equal(offsetof(sk_device_resource, multiprocessors),
                     offsetof(CUdevResource, sm.smCount));
    assert_int_equal(sizeof(sk_uuid), sizeof(CUuuid));
    assert_int_equal(sizeof(sk_pool_properties), sizeof(CUmemPoolProps));
    assert_int_equal(offsetof(sk_pool_properties, device), offsetof(CUmemPoolProps, location.id));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_have_their_exported_names_and_types),
        cmocka_unit_test(constants_have_their_values),
        cmocka_unit_test(structs_have_their_layouts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
