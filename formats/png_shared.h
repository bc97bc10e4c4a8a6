// What the PNG reader and writer share.
#pragma once

#include "formats/reading.h"

#include <png.h>

// The sCAL, pHYs and eXIf chunks.
void read_png_geometry(png_structp png, png_infop info, geometry *place);
void set_png_geometry(png_structp png, png_infop info, const geometry *place);

// The error pointer is the text that goes before the message.
static inline void on_error(png_structp png, png_const_charp message) {
    set_failure("%s: %s", (const char *)png_get_error_ptr(png), message);
    png_longjmp(png, 1);
}

static inline void ignore_warning(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}
