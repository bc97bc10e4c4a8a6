// libtiff's errors and warnings, which arrive through handlers that all threads share.
#include "formats/tiff_shared.h"

#include <pthread.h>
#include <string.h>

static _Thread_local const char *error_prefix;
static _Thread_local bool failed;

static void on_error(const char *module, const char *format, va_list arguments) {
    (void)module;
    if (failed) return; // the first message is nearest to the cause
    char message[256];
    vsnprintf(message, sizeof message, format, arguments);
    set_failure("%s: %s", error_prefix, message);
    failed = true;
}

// These decoders only warn about missing or corrupt data, and leave that part of the page blank.
static void on_warning(const char *module, const char *format, va_list arguments) {
    if (module && (!strncmp(module, "Fax", 3) || !strcmp(module, "JPEGLib")))
        on_error(module, format, arguments);
}

static void install_handlers(void) {
    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(on_warning);
}

void watch_tiff_errors(const char *prefix) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
    error_prefix = prefix;
    failed = false;
}

bool tiff_has_failed(void) { return failed; }

bool tiff_failure(const char *cause) { return !failed && FAIL("%s: %s", error_prefix, cause); }
