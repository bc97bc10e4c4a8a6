// The cause of a file's failure, kept for each thread until it is reported.
#pragma once

#include <stdbool.h>

void set_failure(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Records the cause and is false, so that a function can `return FAIL(...)`. The arguments may
// include failure_cause() itself.
#define FAIL(...) (set_failure(__VA_ARGS__), false)

const char *failure_cause(void);
