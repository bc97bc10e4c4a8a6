// What the user sees of a run.
#include "images/console.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };
#define REDRAW_SECONDS 0.1

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void draw_bar(console *self) {
    const double now = seconds();
    if (!self->has_bar || (self->bar_visible && now - self->drawn < REDRAW_SECONDS)) return;
    char bar[BAR_WIDTH + 1] = "", remaining[40] = "";
    memset(bar, '#', BAR_WIDTH * self->done / self->total);
    if (self->done && now - self->started > 1)
        snprintf(remaining, sizeof remaining, ", %.0f s left",
                 (now - self->started) * (double)(self->total - self->done) / (double)self->done);
    fprintf(stderr, "\r[%-*s] %zu/%zu files%s\033[K", BAR_WIDTH, bar, self->done, self->total,
            remaining);
    self->bar_visible = true;
    self->drawn = now;
}

static void erase_bar(console *self) {
    if (self->bar_visible) fputs("\r\033[K", stderr);
    self->bar_visible = false;
}

console open_console(const settings *asked, size_t total) {
    console self = {total, .quiet = asked->quiet,
                    .has_bar = total > 1 && !asked->quiet && isatty(STDERR_FILENO),
                    .shares_terminal = isatty(STDOUT_FILENO), .started = seconds()};
    draw_bar(&self);
    return self;
}

void show_job(console *self, job *finished) {
    self->done++;
    if (finished->failed) {
        erase_bar(self);
        report("%s: %s", finished->file->path,
               finished->failure ? finished->failure : "out of memory");
        self->failed++;
    } else if (finished->lines.size) {
        if (self->shares_terminal) erase_bar(self);
        fwrite(finished->lines.bytes, 1, finished->lines.size, stdout);
        fflush(stdout);
    }
    for (int kind = 0; !finished->failed && kind < NOTE_KINDS; kind++) {
        if (!finished->notes[kind] || self->notes[kind].files++) continue;
        self->notes[kind].text = finished->notes[kind];
        self->notes[kind].first_file = finished->file->path;
        finished->notes[kind] = NULL;
    }
    draw_bar(self);
}

void close_console(console *self) {
    erase_bar(self);
    for (int kind = 0; kind < NOTE_KINDS; kind++) {
        char others[48] = "";
        if (self->notes[kind].files > 1)
            snprintf(others, sizeof others, " (and %zu more like it)", self->notes[kind].files - 1);
        if (self->notes[kind].files && !self->quiet)
            report("note: %s%s: %s", self->notes[kind].first_file, others, self->notes[kind].text);
        free(self->notes[kind].text);
    }
}
