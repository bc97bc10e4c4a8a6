// Numbers as text. printf would take longer over a table than the labelling does.
#pragma once

#include <stdint.h>

enum { LONGEST_NUMBER = 32 };

// Each gives the end of what it wrote, and need not terminate it.
char *put_unsigned(char *to, uint64_t value);
char *put_signed(char *to, int64_t value);

// Writes digits that read back as exactly `value`: the fewest, unless it is tiny or huge.
char *put_real(char *to, double value);
