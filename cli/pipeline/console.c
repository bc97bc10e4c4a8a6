// What the user sees of a run.
#include "pipeline/console.h"

#include "options/sizes.h"

#include <stdlib.h>
#include <unistd.h>

static void draw_bar(console *self) {
    show_share(&self->bar, (double)self->done / (double)self->total,
               format_phrase("%zu/%zu files", self->done, self->total).text);
}

console open_console(const settings *asked, size_t total) {
    console self = {total, .quiet = asked->quiet, .shares_terminal = isatty(STDOUT_FILENO),
                    .bar = start_progress(total > 1 && !asked->quiet, false)};
    draw_bar(&self);
    return self;
}

void show_job(console *self, job *finished) {
    self->done++;
    if (finished->failed) {
        erase_progress(&self->bar);
        report("%s: %s", finished->file->path,
               finished->failure ? finished->failure : "out of memory");
        self->failed++;
    } else if (finished->lines.size) {
        FILE *stream = finished->asked->operation->describes_on_stderr ? stderr : stdout;
        if (self->shares_terminal || stream == stderr) erase_progress(&self->bar);
        fwrite(finished->lines.bytes, 1, finished->lines.size, stream);
        fflush(stream);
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
    erase_progress(&self->bar);
    for (int kind = 0; kind < NOTE_KINDS; kind++) {
        char others[48] = "";
        if (self->notes[kind].files > 1)
            snprintf(others, sizeof others, " (and %zu more like it)", self->notes[kind].files - 1);
        if (self->notes[kind].files && !self->quiet)
            report("note: %s%s: %s", self->notes[kind].first_file, others, self->notes[kind].text);
        free(self->notes[kind].text);
    }
}
