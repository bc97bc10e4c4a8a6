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

// Files that use core/lanes.h are compiled with AVX2 and without it, which SK_ISA names, and for
// each width of lane that they need.
#define SK_VARIANT_NAME(name) SK_VARIANT_FOR(name, SK_ISA, SK_LANE_BITS)
#define SK_VARIANT_FOR(name, isa, bits) SK_VARIANT_PASTED(name, isa, bits)
#define SK_VARIANT_PASTED(name, isa, bits) name##_##isa##_##bits
#define SK_DECLARE_VARIANT(type, name, bits) extern type name##_portable_##bits, name##_avx2_##bits
#ifdef __x86_64__
#define SK_CHOOSE_VARIANT(name, isa, bits)                                                         \
    ((isa) >= SK_ISA_AVX2 ? &name##_avx2_##bits : &name##_portable_##bits)
#else
#define SK_CHOOSE_VARIANT(name, isa, bits) (&name##_portable_##bits)
#endif
