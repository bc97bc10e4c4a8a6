// Recording the cause of a failure, and passing failures up.
#pragma once

#include "skerry.h"

enum { SK_MESSAGE_BYTES = 1024 };

// Sets the calling thread's error message. The arguments may include the current message.
void sk_set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

typedef struct {
    char text[SK_MESSAGE_BYTES];
} sk_message;

// A copy of this thread's message, to outlast clean-up or to reach another thread.
sk_message sk_save_message(void);

// Records a message and evaluates to `status`.
#define sk_fail(status, ...) (sk_set_message(__VA_ARGS__), (skerry_status)(status))

// Returns from the calling function, with a message about its arguments.
#define SK_REFUSE(...) return sk_fail(SKERRY_ERROR_ARGUMENT, __VA_ARGS__)

// Returns from the calling function if `call` fails.
#define SK_TRY(call)                                                                               \
    do {                                                                                           \
        const skerry_status tried = (call);                                                        \
        if (tried != SKERRY_OK) return tried;                                                      \
    } while (0)

// Fails unless the spare words of an options struct are zero, so that they can gain meanings.
skerry_status sk_check_reserved(const uint64_t *words, size_t bytes);
