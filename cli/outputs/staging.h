// Outputs that appear whole or not at all: written under a hidden name, then renamed.
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct staged_file {
    FILE *stream; // open for reading and writing
    char *temporary, *target;
    struct staged_file *next;
} staged_file;

// Makes Ctrl-C and similar signals remove unfinished files. Call it before any thread starts.
void guard_staged_files(void);

// `file` must stay in place until finish_file, which must follow a failure too.
bool stage_file(staged_file *file, const char *path);

// Puts the file in its place if it is `complete`, and otherwise removes it. Returns whether it is
// in place.
bool finish_file(staged_file *file, bool complete);

// Adds the path to the recorded cause of a failure, and is false.
bool could_not_write(const char *path);
