// Draws progress, but not more often than it can be read.
#include "outputs/progress.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };
#define REDRAW_SECONDS 0.1
#define LINE_SECONDS 5.0

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

progress start_progress(bool wanted, bool logged) {
    const double now = seconds();
    return (progress){!wanted                 ? PROGRESS_HIDDEN
                      : isatty(STDERR_FILENO) ? PROGRESS_BAR
                      : logged                ? PROGRESS_LINES
                                              : PROGRESS_HIDDEN,
                      .started = now, .drawn = now};
}

void show_share(progress *self, double share, const char *words) {
    const double now = seconds();
    const bool as_bar = self->style == PROGRESS_BAR;
    const double pause = !as_bar ? LINE_SECONDS : self->visible ? REDRAW_SECONDS : 0;
    if (self->style == PROGRESS_HIDDEN || now - self->drawn < pause) return;
    char bar[BAR_WIDTH + 1] = "", remaining[40] = "";
    memset(bar, '#', (size_t)(BAR_WIDTH * share));
    if (share > 0 && now - self->started > 1)
        snprintf(remaining, sizeof remaining, ", %.0f s left",
                 (now - self->started) * (1 - share) / share);
    fprintf(stderr, as_bar ? "\r[%-*s] %s%s\033[K" : "[%-*s] %s%s\n", BAR_WIDTH, bar, words,
            remaining);
    self->visible = as_bar;
    self->drawn = now;
}

void erase_progress(progress *self) {
    if (self->visible) fputs("\r\033[K", stderr);
    self->visible = false;
}
