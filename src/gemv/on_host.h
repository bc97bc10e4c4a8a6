// One product on the host.
#pragma once

#include "gemv/job.h"
#include "skerry.h"

enum { SK_LEAST_STRIP_BYTES = 256 << 10 }; // less is not worth another thread

// Several threads share the columns, so give more than one only if the rows are few, or the matrix
// runs by columns.
skerry_status sk_multiply_on_host(skerry_context *context, sk_product product, int threads);
