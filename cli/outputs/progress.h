// A progress bar on standard error.
#pragma once

#include <stdbool.h>

typedef struct {
    enum { PROGRESS_HIDDEN, PROGRESS_BAR, PROGRESS_LINES } style;
    bool visible;
    double started, drawn; // seconds
} progress;

// Without a terminal, `logged` progress gets a line now and then, and other progress nothing.
progress start_progress(bool wanted, bool logged);

// `share` is from 0 to 1, and the words say the same in the work's own terms.
void show_share(progress *self, double share, const char *words);

void erase_progress(progress *self);
