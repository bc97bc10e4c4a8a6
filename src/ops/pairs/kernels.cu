// The entry points for pairs and surfaces.
#include "ops/pairs/count.cuh"
#include "ops/pairs/rows.cuh"
#include "ops/pairs/surfaces.cuh"

SK_PAIRS_KERNELS(SK_ENTRY)
