// The text for a finished file: its lines for the user, and its rows of the table.
#include "pipeline/pipeline.h"

#include "outputs/coco.h"
#include "outputs/json.h"

#include <math.h>
#include <string.h>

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
    json_t *line = json_pack("{so so* so sI ss so*}", "file", json_text(self->file->path), "image",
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

static bool print_lines(const job *self, FILE *stream) {
    const settings *asked = self->asked;
    for (size_t i = 0; i < self->image_count; i++) {
        if (asked->json)
            print_json(self, i, stream);
        else if (asked->operation->describe && !asked->quiet && !table_is_on_standard_output(asked))
            print_plain(self, i, stream);
    }
    return true;
}

void print_rows(const job *self, const job_image *image, const measurements *measured,
                int64_t first, int64_t count, FILE *stream) {
    table_part part = rows_of(self, image);
    part.from = measured;
    part.first_row = first;
    part.rows = count;
    print_table_rows(&part, stream);
}

static bool print_all_rows(const job *self, FILE *stream) {
    for (const job_image *image = self->images; image < self->images + self->image_count; image++)
        print_rows(self, image, image->measured, image->first_row, image->count, stream);
    return true;
}

static bool print_contacts(const job *self, FILE *stream) {
    for (const job_image *image = self->images; image < self->images + self->image_count; image++)
        if (image->contacts)
            print_table_rows(&(table_part){self->file->path, image - self->images, 0, image->unit,
                                           self->tables[CONTACT_TABLE].columns, image->contacts, 0,
                                           image->contacts->table.rows},
                             stream);
    return true;
}

static bool print_coco_draft(const job *self, FILE *stream) {
    const bool by_class = is_by_value(self->asked) && !self->asked->instances;
    for (const job_image *image = self->images; image < self->images + self->image_count; image++) {
        const table_part rows = rows_of(self, image);
        if (!draft_coco_image(stream, &rows, image->input.shape, self->is_batch, &image->shapes,
                              by_class))
            return false;
    }
    return true;
}

typedef bool printer(const job *self, FILE *stream);

static bool format_text(const job *self, printer *print, text *result) {
    FILE *stream = open_memstream(&result->bytes, &result->size);
    if (!stream) return FAIL("out of memory");
    const bool printed = print(self, stream), complete = !ferror(stream);
    return ((!fclose(stream) && complete) || FAIL("out of memory")) && printed;
}

// Text can take more memory than all else, so much of it waits in a file.
static bool format_part(const job *self, printer *print, size_t likely_bytes, const char *path,
                        table_rows *part) {
    enum { MOST_BYTES = 4 << 20 };
    if (!path || part->spilled) return true;
    if (likely_bytes <= MOST_BYTES) return format_text(self, print, &part->rows);
    part->spilled = open_temporary(self->asked->reading.temporary_folder);
    return part->spilled && print(self, part->spilled) &&
           (flush_file(part->spilled) || could_not_write(path));
}

static bool format_rows(job *self, table_kind kind, printer *print) {
    enum { BYTES_FOR_CELL = 8 };
    table_rows *table = &self->tables[kind];
    const size_t row_bytes =
        strlen(self->file->path) + BYTES_FOR_CELL * count_columns(table->columns);
    return format_part(self, print, table->count * row_bytes, table_path(self->asked, kind), table);
}

static bool format_coco_draft(job *self) {
    enum { BYTES_FOR_ANNOTATION = 100 };
    size_t bytes = 0;
    for (const job_image *image = self->images; image < self->images + self->image_count; image++)
        bytes += BYTES_FOR_ANNOTATION * image->count + image->shapes.lengths[SKERRY_RLE_BYTES];
    return format_part(self, print_coco_draft, bytes, coco_path(self->asked), &self->coco_draft);
}

void format_results(job *self) {
    if (self->failed) return;
    for (const job_image *image = self->images; image < self->images + self->image_count; image++) {
        self->tables[COMPONENT_TABLE].count += image->count;
        if (image->contacts) self->tables[CONTACT_TABLE].count += image->contacts->table.rows;
    }
    if (!format_rows(self, COMPONENT_TABLE, print_all_rows) ||
        !format_rows(self, CONTACT_TABLE, print_contacts) || !format_coco_draft(self) ||
        !format_text(self, print_lines, &self->lines))
        fail_job(self);
}
