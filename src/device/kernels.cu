// The entry points of scans and sorts.
#include "device/scan.cuh"
#include "device/sort.cuh"
#include "device/sums.cuh"

#include "device/kernels.h"

SK_DEVICE_KERNELS(SK_ENTRY)
