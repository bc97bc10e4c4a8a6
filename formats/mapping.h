// A whole file in memory, which stays safe to read if another program cuts the file short.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// `path` must outlive the bytes. After a failure too, whatever they were set to must be unmapped.
bool map_file(const char *path, void **bytes, size_t *size);
void unmap_file(void *bytes, size_t size);

// Fails if the file has changed under the bytes, so that nothing read from them can be trusted.
// What it has lost reads as zeros.
bool check_unchanged(const void *bytes);
