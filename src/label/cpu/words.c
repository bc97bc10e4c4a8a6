// The kernels that work on words of masks. This file is compiled once for each instruction set, and
// defines the table that SK_WORD_KERNELS names.
#if defined(SK_USE_AVX512)
#include "label/cpu/simd_avx512.h"
#elif defined(SK_USE_AVX2)
#include "label/cpu/simd_avx2.h"
#endif

#include "label/cpu/border.h"
#include "label/cpu/link.h"
#include "label/cpu/list.h"
#include "label/cpu/number.h"
#include "label/cpu/paint.h"
#include "label/cpu/wrap.h"

extern const sk_word_kernels SK_WORD_KERNELS;
const sk_word_kernels SK_WORD_KERNELS = {
    pack,        count_runs,  link_strip, link_seam, link_periodic_borders,
    number_runs, mark_border, list_runs,  paint};
