// The entry points of the watershed.
#include "ops/watershed/pixels.cuh"
#include "ops/watershed/rounds.cuh"

SK_WATERSHED_KERNELS(SK_ENTRY)
