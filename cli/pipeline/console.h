// What the user sees of a run: results, errors, notes and the progress bar. One thread at a time
// may use it.
#pragma once

#include "outputs/progress.h"
#include "pipeline/job.h"

typedef struct {
    size_t total, done, failed;
    bool quiet, shares_terminal;
    progress bar;
    struct {
        char *text;
        const char *first_file;
        size_t files;
    } notes[NOTE_KINDS];
} console;

console open_console(const settings *asked, size_t total);

// Prints the job's results or its error, and takes over its notes.
void show_job(console *self, job *finished);

// Prints each kind of note once, however many files it applies to.
void close_console(console *self);
