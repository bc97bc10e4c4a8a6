// Finds what the processor can do.
#include "core/cpu.h"

#include "core/basics.h"
#include "core/status.h"

#include <stdlib.h>
#include <string.h>

const char *sk_isa_name(sk_isa isa) {
    static const char *const names[SK_ISA_COUNT] = {"portable", "avx2", "avx512"};
    return names[isa];
}

static sk_isa best_isa(void) {
#ifdef __x86_64__
#define HAS __builtin_cpu_supports
    if (!(HAS("avx2") && HAS("bmi") && HAS("bmi2") && HAS("fma"))) return SK_ISA_PORTABLE;
    const bool ice_lake = HAS("avx512bw") && HAS("avx512vl") && HAS("avx512dq") &&
                          HAS("avx512vbmi") && HAS("avx512vbmi2") && HAS("avx512bitalg") &&
                          HAS("avx512vpopcntdq");
    return ice_lake ? SK_ISA_AVX512 : SK_ISA_AVX2;
#else
    return SK_ISA_PORTABLE;
#endif
}

skerry_status sk_choose_isa(sk_isa *isa) {
    *isa = best_isa();
    const char *cap = getenv("SKERRY_ISA");
    if (!cap || !*cap) return SKERRY_OK;
    for (sk_isa level = 0; level < SK_ISA_COUNT; level++) {
        if (strcmp(cap, sk_isa_name(level)) != 0) continue;
        *isa = SK_MIN(*isa, level);
        return SKERRY_OK;
    }
    SK_REFUSE("SKERRY_ISA is '%s'; use avx512, avx2 or portable", cap);
}
