// What the processor can do.
#pragma once

#include "core/index.h"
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

// An operation's vectors.c is compiled for each level, which SK_ISA names, and each width of index.
#define SK_VARIANT_NAME(name) SK_VARIANT_FOR(name, SK_ISA)
#define SK_VARIANT_FOR(name, isa) SK_VARIANT_PASTED(name, isa)
#define SK_VARIANT_PASTED(name, isa) SK_SIZED(name##_##isa)
#define SK_DECLARE_VARIANTS(type, name)                                                            \
    extern type name##_portable, name##_portable_wide, name##_avx2, name##_avx2_wide,              \
        name##_avx512, name##_avx512_wide
#define SK_OF_WIDTH(name, wide) ((wide) ? &name##_wide : &name)
#ifdef __x86_64__
#define SK_CHOOSE_VARIANT(name, isa, wide)                                                         \
    ((isa) == SK_ISA_AVX512 ? SK_OF_WIDTH(name##_avx512, wide)                                     \
     : (isa) == SK_ISA_AVX2 ? SK_OF_WIDTH(name##_avx2, wide)                                       \
                            : SK_OF_WIDTH(name##_portable, wide))
#else
#define SK_CHOOSE_VARIANT(name, isa, wide) SK_OF_WIDTH(name##_portable, wide)
#endif
