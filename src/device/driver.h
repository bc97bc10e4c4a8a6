// Opening the CUDA driver on first need, and calling it.
#pragma once

#include "device/diagnosis.h"
#include "device/driver_api.h"
#include "skerry.h"

enum { SK_MAX_GPUS = 64 };

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration
#define SK_DRIVER_MEMBER(symbol, parameters) CUresult(*symbol) parameters;

// Valid once sk_driver_start has succeeded. Functions that an old driver lacks are NULL.
extern struct sk_driver {
    SK_DRIVER_FUNCTIONS(SK_DRIVER_MEMBER)
    SK_DRIVER_EARLIER_FUNCTIONS(SK_DRIVER_MEMBER)
    int gpu_count;
} sk_driver;

// Loads and initialises the driver, once. Later calls repeat the outcome, whose message gives the
// cause and the fix. It fails in a child that was forked after it had succeeded.
skerry_status sk_driver_start(void);

// Bit n is set if anything in this process has created the primary context of GPU n. This neither
// loads nor initialises the driver.
uint64_t sk_gpus_in_use(void);

// Why sk_driver_start failed.
const sk_problem *sk_driver_problem(void);

// Explains the failure that this thread has just met, which had this status.
void sk_explain_failure(skerry_status status, sk_problem *problem);

// Turns the result of the named driver function into a status and a message.
skerry_status sk_driver_status(CUresult result, const char *function);

// Calls a driver function and evaluates to its CUresult, or to a skerry_status.
#define SK_DRIVER_RESULT(symbol, ...)                                                              \
    (sk_driver.symbol ? sk_driver.symbol(__VA_ARGS__) : (CUresult)SK_CUDA_ERROR_NOT_SUPPORTED)
#define SK_DRIVER(symbol, ...) sk_driver_status(SK_DRIVER_RESULT(symbol, __VA_ARGS__), #symbol)
