// Fuzzes headerless files. Three lines give the name, --shape and --dtype; the rest is the file.
#include "harness.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char lines[3][256];
    for (int i = 0; i < 3; i++) {
        const uint8_t *end = memchr(bytes, '\n', size);
        if (!end || end - bytes >= (long)sizeof lines[i]) return 0;
        memcpy(lines[i], bytes, end - bytes);
        lines[i][end - bytes] = '\0';
        size -= end + 1 - bytes;
        bytes = end + 1;
    }
    raw_layout given = {.type = parse_type(lines[2])};
    if (!parse_raw_shape(lines[1], &given)) given.ndim = 0;
    try_reader(read_raw, lines[0], given, bytes, size);
    return 0;
}
