// The text for a finished file: its lines for standard output, and its rows of the table.
#include "images/job.h"

#include <inttypes.h>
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
    const job_image *image = &self->images[index];
    print_on_one_line(stream, self->file->path);
    if (self->is_batch) fprintf(stream, "[%zu]", index);
    fprintf(stream, ": %" PRId64 " component%s", image->count, image->count == 1 ? "" : "s");
    if (self->asked->otsu) fprintf(stream, " at threshold %g", scalar_value(image->threshold));
    fputc('\n', stream);
}

void print_results(const job *self, FILE *stream) {
    const settings *asked = self->asked;
    for (size_t i = 0; i < self->image_count; i++) {
        if (asked->json)
            print_json(self, i, stream);
        else if (!asked->quiet && !asked->cleaning && !table_is_on_standard_output(asked))
            print_plain(self, i, stream);
    }
}

void print_rows(const job *self, FILE *stream) {
    const double *mm = self->source.geometry.voxel_mm;
    for (size_t i = 0; i < self->image_count; i++) {
        const job_image *image = &self->images[i];
        print_table_rows(&(table_part){self->file->path, (int64_t)i, mm[0] * mm[1] * mm[2],
                                       self->columns, image->measured, image->first_row,
                                       image->count},
                         stream);
    }
}
