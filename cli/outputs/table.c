// The tables of components and of contacts: their columns, and their text.
#include "outputs/table.h"

#include "options/intensities.h"
#include "outputs/csv.h"
#include "outputs/decimal.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

// All columns that the library has for any image, in its order, and then the command's own.
static skerry_column known[MOST_COLUMNS];
static int known_count, image_bit, volume_bit, unit_bit;

static const skerry_column pair_columns[] = {{"label_a", SKERRY_INT64},
                                             {"label_b", SKERRY_INT64},
                                             {"num_pairs", SKERRY_INT64},
                                             {"area", SKERRY_FLOAT64}};

static int bit_of(const char *name) {
    int bit = known_count - 1;
    while (bit >= 0 && strcmp(known[bit].name, name) != 0) bit--;
    return bit;
}

// Gives 0 if the library refuses.
static size_t list_columns(const settings *asked, int axes, bool is_batch, skerry_column *columns) {
    int64_t shape[5] = {0};
    shape[axes + is_batch] = asked->intensity_count;
    const skerry_array images = {NULL, SKERRY_UINT8, axes + is_batch, shape},
                       intensities = {NULL, SKERRY_UINT8, images.ndim + asked->names_intensities,
                                      shape};
    const skerry_measure_options options = {{.ndim = axes,
                                             .keep = asked->labelling.keep,
                                             .keep_count = asked->labelling.keep_count,
                                             .channel_names = channel_names(asked)},
                                            asked->intensity_count ? &intensities : NULL,
                                            .moments = asked->moments,
                                            .columns = asked->columns};
    size_t count = MOST_COLUMNS;
    return skerry_measure_columns(&images, 1, &options, columns, &count) ? 0 : count;
}

// A column that suits only the other kind of image must not hide a misspelt one.
static _Noreturn void refuse_columns(const settings *asked) {
    skerry_column columns[MOST_COLUMNS];
    list_columns(asked, 2, false, columns);
    if (strstr(skerry_error_message(), " axes")) list_columns(asked, 3, false, columns);
    usage_error("%s", skerry_error_message());
}

static int insert_known(int bit, skerry_column column) {
    if (known_count == MOST_COLUMNS) usage_error("a table can have %d columns", MOST_COLUMNS);
    memmove(known + bit + 1, known + bit, (known_count++ - bit) * sizeof *known);
    known[bit] = column;
    return bit;
}

void learn_columns(const settings *asked) {
    for (int axes = 3; axes; axes--) {
        skerry_column columns[MOST_COLUMNS];
        const size_t count = list_columns(asked, axes, true, columns);
        for (int i = 0, latest = -1; i < (int)count; i++) {
            const int bit = bit_of(columns[i].name);
            latest = bit >= 0 ? bit : insert_known(latest + 1, columns[i]);
        }
    }
    if (!known_count) refuse_columns(asked);
    for (size_t i = 0; i < COUNT_OF(pair_columns); i++)
        if (bit_of(pair_columns[i].name) < 0) insert_known(bit_of("area"), pair_columns[i]);
    image_bit = bit_of("image");
    volume_bit = insert_known(known_count, (skerry_column){"volume_mm3"});
    unit_bit = insert_known(known_count, (skerry_column){"unit"});
}

static bool has(column_set columns, int bit) { return columns >> bit & 1; }

bool add_columns(const settings *asked, int image_axes, bool is_batch, column_set *set) {
    skerry_column columns[MOST_COLUMNS];
    const size_t count = list_columns(asked, image_axes, is_batch, columns);
    for (size_t i = 0; i < count; i++) *set |= (column_set)1 << bit_of(columns[i].name);
    return count || FAIL("%s", skerry_error_message());
}

column_set contact_columns(bool is_batch) {
    column_set set = (column_set)is_batch << image_bit;
    for (size_t i = 0; i < COUNT_OF(pair_columns); i++)
        set |= (column_set)1 << bit_of(pair_columns[i].name);
    return set;
}

column_set calibration_columns(bool has_voxel_volume, bool has_unit) {
    return (column_set)has_voxel_volume << volume_bit | (column_set)has_unit << unit_bit;
}

// ---- Memory for the library's results ----

static void reserve_rows(skerry_table *table) {
    measurements *self = table->user;
    const size_t column_bytes = table->rows * sizeof(double); // no element is wider
    uint8_t *storage = self->storage = allocate(table->column_count, column_bytes);
    self->out_of_memory = !storage;
    if (!storage) return;
    for (size_t i = 0; i < table->column_count; i++)
        table->columns[i].data = storage + i * column_bytes;
    const skerry_column *sizes = self->by_bit[bit_of("num_pixels")];
    if (sizes) self->num_pixels = sizes->data;
    table->capacity = table->rows;
}

static measurements *create_with(const skerry_column *columns, size_t count) {
    measurements *self = allocate(1, sizeof *self);
    if (!self) return NULL;
    *self =
        (measurements){{self->columns, count, .reserve = reserve_rows, .user = self}, .users = 1};
    memcpy(self->columns, columns, count * sizeof *columns);
    for (size_t i = 0; i < count; i++) self->by_bit[bit_of(columns[i].name)] = &self->columns[i];
    return self;
}

measurements *create_measurements(const skerry_array *image,
                                  const skerry_measure_options *options) {
    skerry_column columns[MOST_COLUMNS];
    size_t count = MOST_COLUMNS;
    if (!skerry_measure_columns(image, 1, options, columns, &count))
        return create_with(columns, count);
    (void)FAIL("%s", skerry_error_message());
    return NULL;
}

measurements *create_contacts(skerry_type labels) {
    measurements *self = create_with(pair_columns, COUNT_OF(pair_columns));
    if (self && labels == SKERRY_UINT64) self->columns[0].type = self->columns[1].type = labels;
    return self;
}

void release_measurements(measurements *self) {
    if (!self || --self->users) return;
    free(self->storage);
    free(self);
}

const skerry_column *find_column(const measurements *self, const char *name) {
    return self->by_bit[bit_of(name)];
}

// ---- Text ----

const char *column_name(int bit) { return known[bit].name; }

void print_table_header(column_set columns, FILE *stream) {
    fputs("file", stream);
    for (int bit = 0; bit < known_count; bit++) {
        char cell[CELL_ROOM(sizeof known->name)];
        put_text(cell, known[bit].name, "'");
        if (has(columns, bit)) fprintf(stream, ",%s", cell);
    }
    fputc('\n', stream);
}

static char *put_element(char *to, const void *data, skerry_type type, int64_t row) {
    double value;
    if (type == SKERRY_UINT64) return put_unsigned(to, ((const uint64_t *)data)[row]);
    if (type == SKERRY_INT64) return put_signed(to, ((const int64_t *)data)[row]);
    load_doubles(&value, data, type, row, 1);
    return put_real(to, value);
}

// A mask's value is a number, as any other image's is.
static char *put_cell(char *to, const table_part *part, const char *unit, int bit, int64_t row) {
    const skerry_column *column = part->from->by_bit[bit];
    if (bit == image_bit) return put_signed(to, part->image);
    if (bit == volume_bit)
        return put_real(to, (double)part->from->num_pixels[row] * part->voxel_volume);
    if (bit == unit_bit) return stpcpy(to, unit);
    if (!column) return to;
    if (known[bit].type == SKERRY_BOOL)
        return stpcpy(to, ((const bool *)column->data)[row] ? "True" : "False");
    return put_element(to, column->data, column->type, row);
}

// JSON has no empty value, and no nan or inf, which are the numbers that end in a letter.
char *put_json_cell(char *to, const table_part *part, const char *unit, int bit, int64_t row) {
    char *end = put_cell(to, part, unit ? unit : "", bit, row);
    if (end == to || end[-1] == 'n' || end[-1] == 'f') return stpcpy(to, "null");
    if (known[bit].type == SKERRY_BOOL) *to = (char)tolower(*to);
    return end;
}

void print_table_rows(const table_part *part, FILE *stream) {
    char unit[CELL_ROOM(sizeof(phrase))];
    put_text(unit, format_phrase("%s", part->unit ? part->unit : "").text, "'");
    // The file was opened, so its path is shorter than PATH_MAX. With ./ it names the same file.
    char line[CELL_ROOM(PATH_MAX) + sizeof unit + MOST_COLUMNS * (LONGEST_NUMBER + 1) + 1];
    char *after_path = put_text(line, part->path, "./");
    for (int64_t row = part->first_row; row < part->first_row + part->rows; row++) {
        char *end = after_path;
        for (int bit = 0; bit < known_count; bit++) {
            if (!has(part->columns, bit)) continue;
            *end++ = ',';
            end = put_cell(end, part, unit, bit, row);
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
    for (int column = 0; column < known_count; column++) {
        if (has(to, column)) putc_unlocked(',', stream);
        if (has(from, column)) copy_cell(source, stream);
    }
    putc_unlocked('\n', stream);
}
