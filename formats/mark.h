// The comment by which Skerry knows its own files.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Other programs copy comments when they save a file again, perhaps with a user's edits. So a mark
// holds a number that follows from the file's content, and counts only while that number is right.
typedef struct {
    char text[sizeof "Skerry 0123456789abcdef"];
} file_mark;

file_mark make_mark(uint64_t number);

// These take the whole of a file of any content.
bool is_marked_png(const uint8_t *bytes, size_t size);
bool is_marked_tiff(const uint8_t *bytes, size_t size);
bool is_marked_nifti(const uint8_t *bytes, size_t size); // also gzipped; it reads every voxel
