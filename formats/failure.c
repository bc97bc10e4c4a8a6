// The cause of a file's failure.
#include "formats/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char cause[1024];

void set_failure(const char *format, ...) {
    char text[sizeof cause];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(cause, text, strlen(text) + 1);
}

const char *failure_cause(void) { return cause; }
