// The entry points of the distance transform.
#include "ops/distance/far.cuh"
#include "ops/distance/masks.cuh"
#include "ops/distance/near.cuh"

SK_DISTANCE_KERNELS(SK_ENTRY)
