// libpng's errors and warnings, for the reader and the writer.
#pragma once

#include "formats/formats.h"

#include <png.h>

// The error pointer is the text that goes before the message.
static inline void on_error(png_structp png, png_const_charp message) {
    set_failure("%s: %s", (const char *)png_get_error_ptr(png), message);
    png_longjmp(png, 1);
}

static inline void ignore_warning(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}
