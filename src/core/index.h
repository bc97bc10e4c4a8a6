// Indices of runs, pixels and other items. Files that use them are compiled twice, and the wide
// form serves the largest inputs.
#pragma once

#include "core/basics.h"

typedef unsigned long long sk_u64; // the type that CUDA's atomics take

#ifdef SK_WIDE_IDS
typedef sk_u64 sk_id;
#define SK_SIZED(name) name##_wide
#else
typedef uint32_t sk_id;
#define SK_SIZED(name) name
#endif

#define SK_NO_ID (~(sk_id)0)
