// Checking the arguments of skerry_gemv.
#pragma once

#include "skerry.h"

skerry_status sk_check_products(const skerry_array *matrices, const skerry_array *vectors,
                                const skerry_array *results, size_t count);
