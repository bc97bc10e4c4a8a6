// What the processor can do.
#pragma once

#include "skerry.h"

typedef enum {
    SK_ISA_PORTABLE,
    SK_ISA_AVX2,   // with BMI2: Haswell, Zen and later
    SK_ISA_AVX512, // with VBMI2, BITALG and VPOPCNTDQ: Ice Lake, Zen 4 and later
    SK_ISA_COUNT
} sk_isa;

// The best level that the processor has, capped by SKERRY_ISA.
skerry_status sk_choose_isa(sk_isa *isa);
const char *sk_isa_name(sk_isa isa);
