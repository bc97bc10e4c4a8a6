// Exact sums on the host.
#pragma once

#include "skerry.h"
#include "sum/exact.h"

// The floating-point environment must be the default one.
typedef void sk_host_sum(sk_exact *sum, const skerry_array *arrays, size_t count);
sk_host_sum sk_sum_portable, sk_sum_avx2, sk_sum_avx512;
