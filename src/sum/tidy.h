// The simplest view of the elements that a sum reads.
#pragma once

#include "skerry.h"

// The same elements as an array's in the order of memory, with as few axes as can be and at least
// one. No stride is negative. It points into itself.
typedef struct {
    skerry_array array;
    int64_t shape[SKERRY_MAX_AXES], strides[SKERRY_MAX_AXES];
} sk_tidy_view;

// The array is not empty.
void sk_tidy(sk_tidy_view *view, const skerry_array *array);
