// Copying between host arrays with any strides.
#pragma once

#include <stdint.h>

// Strides are in bytes, `size` is 1, 2, 4 or 8, and no axis is empty.
void sk_copy_elements(char *to, const int64_t *to_strides, const char *from,
                      const int64_t *from_strides, const int64_t *shape, int axes, int64_t size);
