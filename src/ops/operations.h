// The operations on images.
#pragma once

#include "image/operation.h"

// Each is an sk_operation, which its folder defines as sk_NAME_operation.
// clang-format off
#define SK_OPERATIONS(X)                                                                           \
    X(label) X(measure) X(sizes) X(clean) X(compress) X(distance) X(expand) X(watershed)           \
    X(contacts) X(overlap) X(compare) X(outlines) X(rle)
// clang-format on

#define SK_DECLARE_OPERATION(name) extern const sk_operation sk_##name##_operation;
SK_OPERATIONS(SK_DECLARE_OPERATION)
