// Element types, and checks and arithmetic on array views.
#pragma once

#include "skerry.h"

bool sk_type_is_float(skerry_type type);
bool sk_type_is_signed(skerry_type type); // true for floats too

// Checks the type, the shape and the reach of the strides, but not `data`. Messages call the array
// `name`.
skerry_status sk_check_layout(const skerry_array *array, const char *name);

// Also checks that an array with elements has data.
skerry_status sk_check_array(const skerry_array *array, const char *name);

// Also checks that the array has the shape and location of `input`.
skerry_status sk_check_alike(const skerry_array *array, const char *name,
                             const skerry_array *input);

// Also checks that no two elements share memory.
skerry_status sk_check_output(const skerry_array *output, const char *name,
                              const skerry_array *input);

// The rest take checked arrays.

int64_t sk_element_count(const skerry_array *array);

// The size of the elements, without the gaps between them.
size_t sk_array_bytes(const skerry_array *array);

// Whether every element lies at a multiple of its size.
bool sk_is_aligned(const skerry_array *array);

// The strides in bytes, worked out if the view has none.
void sk_get_strides(const skerry_array *array, int64_t strides[SKERRY_MAX_AXES]);

// The last three of an array's strides, where missing axes have 0.
void sk_three_strides(const skerry_array *array, int64_t strides[3]);

bool sk_is_contiguous(const skerry_array *array);

// The addresses from an array's lowest byte to just past its highest.
typedef struct {
    uintptr_t begin, end;
} sk_span;

sk_span sk_array_span(const skerry_array *array);

// Copies between host arrays of one shape and element size.
void sk_copy_array(const skerry_array *to, const skerry_array *from);
