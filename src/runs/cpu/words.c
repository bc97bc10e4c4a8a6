// The kernels that work on words of masks. This file is compiled once for each instruction set, and
// defines the table that SK_WORD_KERNELS names.
#if defined(SK_USE_AVX512)
#include "runs/cpu/simd_avx512.h"
#elif defined(SK_USE_AVX2)
#include "runs/cpu/simd_avx2.h"
#endif

#include "runs/cpu/border.h"
#include "runs/cpu/link.h"
#include "runs/cpu/list.h"
#include "runs/cpu/number.h"
#include "runs/cpu/paint.h"
#include "runs/cpu/wrap.h"

extern const sk_word_kernels SK_WORD_KERNELS;
const sk_word_kernels SK_WORD_KERNELS = {
    pack,        count_runs,  link_strip, link_seam, link_periodic_borders,
    number_runs, mark_border, list_runs,  paint};
