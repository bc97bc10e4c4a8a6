// Text in JSON files, and the mark that ends those that Skerry writes.
#pragma once

#include <jansson.h>
#include <stdbool.h>

// JSON has no way to hold bytes that are not UTF-8, so in such a text they are spelled \xNN.
json_t *json_text(const char *text);

// The same with its quotes and escapes, to free. On failure it records the cause and gives NULL.
char *quote_json(const char *text);

// Closes the file's object with a last member, and fails if any write to the file has.
bool end_marked_json(FILE *file);
bool is_marked_json(const char *path);
