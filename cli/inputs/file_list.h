// The list of paths that --files-from names.
#pragma once

#include <stdbool.h>

// Calls `add` for each path, in order. The list "-" is standard input.
bool read_file_list(const char *list, void (*add)(void *receiver, const char *path),
                    void *receiver);
