// The text of the comment by which Skerry knows its own files.
#include "formats/mark.h"

#include <inttypes.h>
#include <stdio.h>

file_mark make_mark(uint64_t number) {
    file_mark mark;
    snprintf(mark.text, sizeof mark.text, "Skerry %016" PRIx64, number);
    return mark;
}
