// Sizes in bytes, as users write and read them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A short text that is returned by value, and so lasts until the end of the caller's statement.
typedef struct {
    char text[160];
} phrase;

phrase format_phrase(const char *format, ...) __attribute__((format(printf, 1, 2)));

// "20 kB" or "512 MiB" where that is exact, and otherwise the number of bytes.
phrase exact_size(double bytes);

// "79.2 GiB".
phrase rounded_size(double bytes);

// Reads a positive size such as 4096, 32MB or 1.5GiB into a uint64_t.
bool parse_size(const char *text, void *field);
