// The table of components: its columns, and their text as CSV.
#include "images/table.h"

#include "images/decimal.h"
#include "sizes.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    IMAGE,
    LABEL,
    AREA,
    BBOX,
    CENTROID = BBOX + 6,
    INTENSITY = CENTROID + 3,
    AXIS_LENGTHS = INTENSITY + 3,
    PLANE_MOMENTS = AXIS_LENGTHS + 2,
    VALUE = PLANE_MOMENTS + 2,
    NUM_PIXELS,
    TOUCHES_BORDER,
    VOLUME,
    UNIT,
    COLUMNS
};

#define STORED(name, field, type)                                                                  \
    { name, offsetof(skerry_table, field), type }

static const struct {
    const char *name;
    size_t field; // where skerry_table points to it; 0 if the library does not fill it
    skerry_type type;
} all_columns[COLUMNS] = {
    [IMAGE] = {"image"},
    [LABEL] = STORED("label", label, SKERRY_INT64),
    [AREA] = STORED("area", area, SKERRY_FLOAT64),
    [BBOX] = STORED("bbox-0", bbox[0], SKERRY_INT64),
    STORED("bbox-1", bbox[1], SKERRY_INT64),
    STORED("bbox-2", bbox[2], SKERRY_INT64),
    STORED("bbox-3", bbox[3], SKERRY_INT64),
    STORED("bbox-4", bbox[4], SKERRY_INT64),
    STORED("bbox-5", bbox[5], SKERRY_INT64),
    [CENTROID] = STORED("centroid-0", centroid[0], SKERRY_FLOAT64),
    STORED("centroid-1", centroid[1], SKERRY_FLOAT64),
    STORED("centroid-2", centroid[2], SKERRY_FLOAT64),
    [INTENSITY] = STORED("intensity_mean", intensity_mean, SKERRY_FLOAT64),
    STORED("intensity_min", intensity_min, SKERRY_FLOAT64),
    STORED("intensity_max", intensity_max, SKERRY_FLOAT64),
    [AXIS_LENGTHS] = STORED("axis_major_length", axis_major_length, SKERRY_FLOAT64),
    STORED("axis_minor_length", axis_minor_length, SKERRY_FLOAT64),
    [PLANE_MOMENTS] = STORED("orientation", orientation, SKERRY_FLOAT64),
    STORED("eccentricity", eccentricity, SKERRY_FLOAT64),
    [VALUE] = STORED("value", value, 0),
    [NUM_PIXELS] = STORED("num_pixels", num_pixels, SKERRY_INT64),
    [TOUCHES_BORDER] = STORED("touches_border", touches_border, SKERRY_BOOL),
    [VOLUME] = {"volume_mm3"},
    [UNIT] = {"unit"},
};

static column_set span(int first, int count) { return ((1U << count) - 1) << first; }

static bool has(column_set columns, int column) { return columns >> column & 1; }

column_set columns_for(const settings *asked, int image_axes, bool is_batch) {
    return span(IMAGE, is_batch) | span(LABEL, 2) | span(BBOX, 2 * image_axes) |
           span(CENTROID, image_axes) | span(INTENSITY, asked->intensity ? 3 : 0) |
           span(AXIS_LENGTHS, !asked->moments   ? 0
                              : image_axes == 2 ? 4
                                                : 2) |
           span(VALUE, 3);
}

column_set calibration_columns(bool has_voxel_volume, bool has_unit) {
    return span(VOLUME, has_voxel_volume) | span(UNIT, has_unit);
}

// ---- Memory for the library's results ----

static void reserve_rows(skerry_table *table) {
    measurements *self = table->user;
    const size_t column_bytes = table->rows * sizeof(double); // no element is wider
    uint8_t *next = self->storage = allocate(__builtin_popcount(self->columns), column_bytes);
    self->out_of_memory = !next;
    for (int column = 0; next && column < COLUMNS; column++) {
        if (!has(self->columns, column) || !all_columns[column].field) continue;
        memcpy((char *)table + all_columns[column].field, &next, sizeof next);
        next += column_bytes;
        table->capacity = table->rows;
    }
}

measurements *create_measurements(column_set columns, skerry_type value_type) {
    measurements *self = allocate(1, sizeof *self);
    if (self)
        *self = (measurements){
            {.reserve = reserve_rows, .user = self}, columns, value_type, .users = 1};
    return self;
}

void release_measurements(measurements *self) {
    if (!self || --self->users) return;
    free(self->storage);
    free(self);
}

// ---- Text ----

void print_table_header(column_set columns, FILE *stream) {
    fputs("file", stream);
    for (int column = 0; column < COLUMNS; column++)
        if (has(columns, column)) fprintf(stream, ",%s", all_columns[column].name);
    fputc('\n', stream);
}

// A spreadsheet takes a cell that starts with = + - or @ for a formula, in some cases after blanks.
// With `guard` in front, it is text. Some spreadsheets split at semicolons and tabs too.
static char *put_text(char *to, const char *text, const char *guard) {
    const bool quoted = strpbrk(text, ",\"\r\n;\t") != NULL;
    if (quoted) *to++ = '"';
    if (*text && strchr("=+-@ \t\r\n", *text)) to = stpcpy(to, guard);
    for (; *text; *to++ = *text++)
        if (*text == '"') *to++ = '"';
    if (quoted) *to++ = '"';
    return to;
}

static char *put_element(char *to, const void *data, skerry_type type, int64_t row) {
    double value;
    if (type == SKERRY_UINT64) return put_unsigned(to, ((const uint64_t *)data)[row]);
    if (type == SKERRY_INT64) return put_signed(to, ((const int64_t *)data)[row]);
    load_doubles(&value, data, type, row, 1);
    return put_real(to, value);
}

static char *put_cell(char *to, const table_part *part, const char *unit, int column, int64_t row) {
    const skerry_table *table = &part->from->table;
    const void *data;
    switch (column) {
    case IMAGE: return put_signed(to, part->image);
    case VOLUME: return put_real(to, (double)table->num_pixels[row] * part->voxel_volume);
    case UNIT: return stpcpy(to, unit);
    case TOUCHES_BORDER: return stpcpy(to, table->touches_border[row] ? "True" : "False");
    case VALUE: return put_element(to, table->value, part->from->value_type, row);
    default:
        if (!has(part->from->columns, column)) return to;
        memcpy(&data, (const char *)table + all_columns[column].field, sizeof data);
        return put_element(to, data, all_columns[column].type, row);
    }
}

void print_table_rows(const table_part *part, FILE *stream) {
    char unit[2 * sizeof(phrase) + 4];
    *put_text(unit, format_phrase("%s", part->unit ? part->unit : "").text, "'") = '\0';
    // The file was opened, so its path is shorter than PATH_MAX. With ./ it names the same file.
    char line[2 * PATH_MAX + 4 + sizeof unit + COLUMNS * (LONGEST_NUMBER + 1) + 1];
    char *after_path = put_text(line, part->path, "./");
    for (int64_t row = part->first_row; row < part->first_row + part->rows; row++) {
        char *end = after_path;
        for (column_set left = part->columns; left; left &= left - 1) {
            *end++ = ',';
            end = put_cell(end, part, unit, __builtin_ctz(left), row);
        }
        *end++ = '\n';
        fwrite_unlocked(line, 1, end - line, stream);
    }
}

// Copies up to the comma or line end that closes the cell, and drops that.
static void copy_cell(FILE *source, FILE *stream) {
    bool quoted = false;
    for (int next; (next = getc_unlocked(source)) != EOF; putc_unlocked(next, stream)) {
        quoted ^= next == '"';
        if (!quoted && (next == ',' || next == '\n')) return;
    }
}

void widen_row(FILE *source, column_set from, column_set to, FILE *stream) {
    copy_cell(source, stream);
    for (int column = 0; column < COLUMNS; column++) {
        if (has(to, column)) putc_unlocked(',', stream);
        if (has(from, column)) copy_cell(source, stream);
    }
    putc_unlocked('\n', stream);
}
