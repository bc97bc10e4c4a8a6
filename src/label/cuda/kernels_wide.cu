// The labelling kernels again, with 64-bit run numbers.
#define SK_WIDE_IDS
#include "label/cuda/kernels.cu"
