// Picks the largest components of each value.
#pragma once

#include "skerry.h"

// Sets all areas to 0 but the `kept` largest of each value, with ties going to the earlier one.
// `values` is overwritten. If it is NULL, all components are ranked together.
skerry_status sk_keep_top_k(uint64_t *areas, uint64_t *values, size_t count, uint64_t kept);
