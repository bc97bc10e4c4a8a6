// The per-thread error message.
#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local sk_message message;

void sk_set_message(const char *format, ...) {
    char text[SK_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message.text, text, strlen(text) + 1);
}

sk_message sk_save_message(void) { return message; }

skerry_status sk_check_reserved(const uint64_t *words, size_t bytes) {
    uint64_t used = 0;
    for (size_t i = 0; i < bytes / sizeof *words; i++) used |= words[i];
    if (!used) return SKERRY_OK;
    SK_REFUSE("the options' reserved fields are not zero: zero the "
              "struct first, or use a newer Skerry library");
}

const char *skerry_error_message(void) { return message.text; }

const char *skerry_version(void) { return SKERRY_VERSION; }
