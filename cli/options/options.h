// Reads a command line by the rows of its command's options.
#pragma once

#include "options/command.h"

#include <stddef.h>

enum { MOST_OPTIONS = 128 }; // of one command

// Stores each option in `settings`, and returns the index in `argv` of the first file. It answers
// --help and -h itself, and exits with EXIT_USAGE on wrong usage.
int parse_options(int argc, char **argv, void *settings);

// Gives false if `text` is not what the option takes.
bool store_option(const option_row *row, const char *text, void *settings);

// Takes 1e9 too. The field is as for a value_kind.
bool parse_count(const char *text, int64_t least, int64_t most, void *field);

// Keeps text that is not empty, in a `const char *`.
bool parse_text(const char *text, void *field);

extern const value_kind path_value, device_value; // const char *
extern const value_kind size_value;               // uint64_t
extern const value_kind positive_value;           // int64_t
extern const value_kind thread_value;             // int32_t
