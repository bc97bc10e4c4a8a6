// The entry points of the outlines' kernels.
#include "ops/outlines/rings.cuh"
#include "ops/outlines/runs.cuh"

SK_OUTLINES_KERNELS(SK_ENTRY)
