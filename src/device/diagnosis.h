// Turning the driver's error numbers into a likely cause and a fix.
#pragma once

#include "skerry.h"

// The advice for a fault that the driver cannot explain.
#define SK_HARDWARE_FIX                                                                            \
    "Look for Xid messages in dmesg and reboot. If it happens again, reseat or replace the card."

#define SK_ECC_FIX                                                                                 \
    "Reboot, so that the bad memory is retired. If it happens again, replace the card."

typedef struct {
    char cause[640];       // a clause
    const char *fix;       // whole sentences, in static memory
    unsigned code;         // CUDA's error number, or 0
    const char *code_text; // CUDA's words for it, in static memory
} sk_problem;

// `reason` is the dynamic loader's.
void sk_diagnose_missing_library(sk_problem *problem, const char *reason);

// For a failure of cuInit in the driver library at `path`.
void sk_diagnose_start(sk_problem *problem, unsigned code, const char *code_text, const char *path);

// For any later failure. The cause is the thread's error message.
void sk_diagnose_fault(sk_problem *problem, skerry_status status, unsigned code,
                       const char *code_text);

// A problem that has no error number.
void sk_set_problem(sk_problem *problem, const char *fix, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
