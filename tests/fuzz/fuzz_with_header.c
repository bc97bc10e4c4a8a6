// Fuzzes the reader that the build names in MATCHES and READ.
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (MATCHES(bytes, size)) try_reader(READ, "input", (raw_layout){0}, bytes, size);
    return 0;
}
