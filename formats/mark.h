// The comment by which Skerry knows its own files.
#pragma once

#include <inttypes.h>
#include <stdio.h>

#define MARK_PREFIX "Skerry "

// Other programs copy comments when they save a file again, perhaps with a user's edits. So a mark
// holds a number that follows from the file's content, and counts only while that number is right.
typedef struct {
    char text[sizeof MARK_PREFIX "0123456789abcdef"];
} file_mark;

static inline file_mark make_mark(uint64_t number) {
    file_mark mark;
    snprintf(mark.text, sizeof mark.text, MARK_PREFIX "%016" PRIx64, number);
    return mark;
}
