// A CSV file of a run.
#include "outputs/table_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool open_table_file(table_file *self, const char *path, const settings *asked) {
    *self = (table_file){names_standard_output(path) ? NULL : path};
    if (!self->path || facts_of(self->path).is_stream)
        return (self->stream = open_temporary(asked->reading.temporary_folder)) != NULL;
    const bool staged = stage_file(&self->draft, self->path);
    self->stream = self->draft.stream;
    return staged;
}

int append_text(FILE *stream, const char *text, size_t size, FILE *spilled) {
    if (size && fwrite(text, 1, size, stream) != size) return errno;
    if (!spilled) return 0;
    char buffer[1 << 16];
    rewind(spilled);
    while ((size = fread(buffer, 1, sizeof buffer, spilled)))
        if (fwrite(buffer, 1, size, stream) != size) return errno;
    return ferror(spilled) ? EIO : 0;
}

void append_rows(table_file *self, column_set columns, int64_t rows, const char *text, size_t size,
                 FILE *spilled) {
    if (self->error) return;
    if (!self->count) print_table_header(columns, self->stream);
    if (!self->count || self->stretches[self->count - 1].columns != columns) {
        if (!grow(&self->stretches, self->count, sizeof *self->stretches)) {
            self->error = ENOMEM;
            return;
        }
        self->stretches[self->count++] = (table_stretch){columns};
    }
    self->stretches[self->count - 1].rows += rows;
    self->error = append_text(self->stream, text, size, spilled);
}

static bool copy_with_all_columns(const table_file *self, FILE *to) {
    const table_stretch *end = self->stretches + self->count;
    column_set all = 0;
    for (const table_stretch *stretch = self->stretches; stretch < end; stretch++)
        all |= stretch->columns;
    if (fseek(self->stream, 0, SEEK_SET)) return write_failed();
    for (int next = 0; next != '\n' && next != EOF;) next = getc(self->stream);
    print_table_header(all, to);
    for (const table_stretch *stretch = self->stretches; stretch < end; stretch++)
        for (int64_t row = 0; row < stretch->rows; row++)
            widen_row(self->stream, stretch->columns, all, to);
    return flush_file(to) && (!ferror(self->stream) || write_failed());
}

static bool deliver_copy(const table_file *self) {
    if (!self->path) return copy_with_all_columns(self, stdout);
    if (!self->draft.stream) {
        FILE *to = fopen(self->path, "we");
        if (!to) return write_failed();
        const bool copied = copy_with_all_columns(self, to);
        fclose(to);
        return copied;
    }
    staged_file widened;
    const bool copied =
        stage_file(&widened, self->path) && copy_with_all_columns(self, widened.stream);
    return finish_file(&widened, copied);
}

bool close_table_file(table_file *self) {
    bool done = !self->error || FAIL("%s", strerror(self->error));
    const bool has_content = done && self->count;
    const bool draft_is_final = has_content && self->count == 1 && self->draft.stream;
    if (has_content && !draft_is_final) done = deliver_copy(self);
    if (self->stream && !self->draft.stream) fclose(self->stream);
    if (!finish_file(&self->draft, draft_is_final) && draft_is_final) done = false;
    free(self->stretches);
    return done;
}
