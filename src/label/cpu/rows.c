// The row kernels. This file is compiled once for each instruction set, and defines the table that
// SK_ROW_KERNELS names.
#if defined(SK_USE_AVX512)
#include "label/cpu/simd_avx512.h"
#elif defined(SK_USE_AVX2)
#include "label/cpu/simd_avx2.h"
#endif

#include "label/cpu/link.h"
#include "label/cpu/number.h"
#include "label/cpu/paint.h"

extern const sk_row_kernels SK_ROW_KERNELS;
const sk_row_kernels SK_ROW_KERNELS = {link_strip, link_row, number_runs, paint_strip};
