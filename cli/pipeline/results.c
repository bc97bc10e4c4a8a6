// The text for a finished file: its lines for the user, and its rows of the table.
#include "pipeline/pipeline.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// JSON has no way to hold bytes that are not UTF-8, so in such a name they are spelled \xNN.
static json_t *json_path(const char *path) {
    json_t *name = json_string(path);
    char *spelled = name ? NULL : allocate(strlen(path) + 1, 4);
    if (!spelled) return name;
    char *end = spelled;
    for (const unsigned char *byte = (const unsigned char *)path; *byte; byte++)
        end += sprintf(end, *byte < 0x80 ? "%c" : "\\x%02x", *byte);
    name = json_string(spelled);
    free(spelled);
    return name;
}

static void print_json(const job *self, size_t index, FILE *stream) {
    const job_image *image = &self->images[index];
    json_t *shape = json_array();
    for (int axis = 0; axis < image->input.ndim; axis++)
        json_array_append_new(shape, json_integer(image->input.shape[axis]));
    const double threshold = scalar_value(image->threshold);
    const bool whole = threshold == floor(threshold) && fabs(threshold) < 0x1p53;
    json_t *chosen = !self->asked->otsu ? NULL
                     : whole            ? json_integer((json_int_t)threshold)
                                        : json_real(threshold);
    json_t *line = json_pack("{so so* so sI ss so*}", "file", json_path(self->file->path), "image",
                             self->is_batch ? json_integer((json_int_t)index) : NULL, "shape",
                             shape, "count", (json_int_t)image->count, "device",
                             self->asked->labelling.execution.device, "threshold", chosen);
    json_dumpf(line, stream, 0);
    fputc('\n', stream);
    json_decref(line);
}

static void print_plain(const job *self, size_t index, FILE *stream) {
    print_on_one_line(stream, self->file->path);
    if (self->is_batch) fprintf(stream, "[%zu]", index);
    fputs(": ", stream);
    self->asked->operation->describe(self->asked, &self->images[index], stream);
    fputc('\n', stream);
}

static void print_lines(const job *self, FILE *stream) {
    const settings *asked = self->asked;
    for (size_t i = 0; i < self->image_count; i++) {
        if (asked->json)
            print_json(self, i, stream);
        else if (asked->operation->describe && !asked->quiet && !table_is_on_standard_output(asked))
            print_plain(self, i, stream);
    }
}

void print_rows(const job *self, const job_image *image, const measurements *measured,
                int64_t first, int64_t count, FILE *stream) {
    print_table_rows(&(table_part){self->file->path, image - self->images, image->voxel_mm3,
                                   image->unit, self->tables[COMPONENT_TABLE].columns, measured,
                                   first, count},
                     stream);
}

static void print_all_rows(const job *self, FILE *stream) {
    for (const job_image *image = self->images; image < self->images + self->image_count; image++)
        print_rows(self, image, image->measured, image->first_row, image->count, stream);
}

static void print_contacts(const job *self, FILE *stream) {
    for (const job_image *image = self->images; image < self->images + self->image_count; image++)
        print_table_rows(&(table_part){self->file->path, image - self->images, 0, image->unit,
                                       self->tables[CONTACT_TABLE].columns, image->contacts, 0,
                                       image->contacts->table.rows},
                         stream);
}

static bool format_text(const job *self, void (*print)(const job *, FILE *), text *result) {
    FILE *stream = open_memstream(&result->bytes, &result->size);
    if (!stream) return FAIL("out of memory");
    print(self, stream);
    const bool complete = !ferror(stream);
    return (!fclose(stream) && complete) || FAIL("out of memory");
}

// Text can take more memory than all else, so much of it waits in a file.
static bool format_rows(job *self, table_kind kind, void (*print)(const job *, FILE *)) {
    enum { MOST_BYTES = 4 << 20, BYTES_FOR_CELL = 8 };
    const char *path = table_path(self->asked, kind);
    table_rows *table = &self->tables[kind];
    if (!path || table->spilled) return true;
    const size_t row_bytes =
        strlen(self->file->path) + BYTES_FOR_CELL * count_columns(table->columns);
    if (table->count * row_bytes <= MOST_BYTES) return format_text(self, print, &table->rows);
    table->spilled = open_temporary(self->asked->reading.temporary_folder);
    if (!table->spilled) return false;
    print(self, table->spilled);
    return flush_file(table->spilled) || could_not_write(path);
}

void format_results(job *self) {
    if (self->failed) return;
    for (const job_image *image = self->images; image < self->images + self->image_count; image++) {
        self->tables[COMPONENT_TABLE].count += image->count;
        if (image->contacts) self->tables[CONTACT_TABLE].count += image->contacts->table.rows;
    }
    if (!format_rows(self, COMPONENT_TABLE, print_all_rows) ||
        !format_rows(self, CONTACT_TABLE, print_contacts) ||
        !format_text(self, print_lines, &self->lines))
        fail_job(self);
}
