// Seeded random calls to measure give the table that is summed here, pixel by pixel.
#include "trial.h"

#include <math.h>
#include <stdlib.h>

enum {
    IMAGE,
    LABEL,
    PIXELS,
    AREA,
    BOX,
    CENTROID = BOX + 6,
    BORDER = CENTROID + 3,
    VALUE,
    MEAN,
    LEAST,
    GREATEST,
    MAJOR,
    MINOR,
    COLUMNS
};

typedef struct {
    trial *call;
    buffer *columns[COLUMNS];
    skerry_column list[COLUMNS];
    buffer *intensities[MAX_ARRAYS];
    shade palette[MAX_SHADES];
    skerry_measure_options options;
    int64_t row; // the next to check
} measurement;

static const char *const names[COLUMNS] = {"image",
                                           "label",
                                           "num_pixels",
                                           "area",
                                           "bbox-0",
                                           "bbox-1",
                                           "bbox-2",
                                           "bbox-3",
                                           "bbox-4",
                                           "bbox-5",
                                           "centroid-0",
                                           "centroid-1",
                                           "centroid-2",
                                           "touches_border",
                                           "value",
                                           "intensity_mean",
                                           "intensity_min",
                                           "intensity_max",
                                           "axis_major_length",
                                           "axis_minor_length"};

static bool is_filled(const measurement *m, int column) {
    const int axes = m->options.label.ndim;
    if (column >= MEAN)
        return column >= MAJOR ? m->options.moments : m->options.intensities != NULL;
    return column >= BORDER ||
           (column >= CENTROID ? column < CENTROID + axes : column < BOX + 2 * axes);
}

static void reserve(skerry_table *table) {
    measurement *m = table->user;
    *table = (skerry_table){m->list, 0, table->rows, table->rows};
    for (int i = 0; i < COLUMNS; i++) {
        const bool whole = i < AREA || (i >= BOX && i < CENTROID);
        const skerry_type type = i == VALUE    ? m->call->type
                                 : i == BORDER ? SKERRY_BOOL
                                 : whole       ? SKERRY_INT64
                                               : SKERRY_FLOAT64;
        m->columns[i] = make_buffer(m->call->where, type, 1, &table->rows, CONTIGUOUS);
        if (!is_filled(m, i)) continue;
        skerry_column *column = &m->list[table->column_count++];
        *column = (skerry_column){.type = type, .data = m->columns[i]->view.data};
        memcpy(column->name, names[i], strlen(names[i]));
    }
}

typedef struct {
    long double cells[COLUMNS], squares[3], largest_shade;
} sums;

static long double intensity_at(const measurement *m, size_t array, int64_t element) {
    int index = 0;
    while (m->palette[index].bits != get_bits(m->intensities[array], element)) index++;
    return m->palette[index].value;
}

static void add_pixel(const measurement *m, sums *total, size_t index, int64_t element) {
    const trial_array *array = &m->call->arrays[index];
    const int axes = array->grid.axes;
    long double *cells = total->cells;
    const bool is_first = !cells[PIXELS]++;
    int64_t at[3];
    coordinates_of(&array->grid, element % array->grid.pixels, at);
    for (int axis = 0; axis < axes; axis++) {
        const long double position = at[axis] * m->options.spacing[axis];
        cells[BOX + axis] = is_first ? at[axis] : fminl(cells[BOX + axis], at[axis]);
        cells[BOX + axes + axis] = fmaxl(cells[BOX + axes + axis], at[axis] + 1);
        cells[CENTROID + axis] += position;
        total->squares[axis] += position * position;
    }
    const uint64_t bits = get_bits(array->image, element);
    if (is_first) cells[VALUE] = m->call->type == SKERRY_BOOL ? bits != 0 : bits;
    if (is_on_border(&array->grid, element % array->grid.pixels)) cells[BORDER] = 1;
    if (!m->options.intensities) return;
    const long double value = intensity_at(m, index, element);
    cells[MEAN] += value;
    if (is_first || value < cells[LEAST] || isnan(value)) cells[LEAST] = value;
    if (is_first || value > cells[GREATEST] || isnan(value)) cells[GREATEST] = value;
    total->largest_shade = fmaxl(total->largest_shade, fabsl(value));
}

static long double cell(const measurement *m, int column) {
    const buffer *values = m->columns[column];
    if (values->view.type != SKERRY_FLOAT64 || column == VALUE) return get_bits(values, m->row);
    return ((const double *)values->mirror)[m->row];
}

static void assert_row(measurement *m, sums *total, int axes) {
    long double *cells = total->cells, variance = 0;
    cells[AREA] = cells[PIXELS];
    for (int axis = 0; axis < axes; axis++) {
        cells[AREA] *= m->options.spacing[axis];
        cells[CENTROID + axis] /= cells[PIXELS];
        variance +=
            total->squares[axis] / cells[PIXELS] - cells[CENTROID + axis] * cells[CENTROID + axis];
        assert_same("centroid", m->row, cell(m, CENTROID + axis), cells[CENTROID + axis], 1e-15);
    }
    for (int column = IMAGE; column < BOX + 2 * axes; column++)
        assert_same("size or box", m->row, cell(m, column), cells[column], 0);
    assert_same("border", m->row, cell(m, BORDER), cells[BORDER], 0);
    assert_same("value", m->row, cell(m, VALUE), cells[VALUE], 0);
    if (m->options.intensities) {
        const long double scale = 1 + total->largest_shade;
        assert_same("mean", m->row, cell(m, MEAN) / scale, cells[MEAN] / cells[PIXELS] / scale,
                    1e-14);
        assert_same("least", m->row, cell(m, LEAST), cells[LEAST], 1e-15);
        assert_same("greatest", m->row, cell(m, GREATEST), cells[GREATEST], 1e-15);
    }
    // The squared axes add up to the variance. scikit-image checks the rest, from Python.
    if (m->options.moments && axes == 2)
        assert_same("axes", m->row, (powl(cell(m, MAJOR), 2) + powl(cell(m, MINOR), 2)) / 16,
                    variance, 1e-9);
    m->row++;
}

static void assert_table(measurement *m) {
    const trial *call = m->call;
    int64_t number = 0;
    for (size_t i = 0; i < call->count; i++) {
        const trial_array *array = &call->arrays[i];
        for (int64_t image = 0; image < array->images; image++, number++) {
            sums *totals = calloc(call->counts[number] + 1, sizeof *totals);
            for (int64_t element = image * array->grid.pixels;
                 element < (image + 1) * array->grid.pixels; element++)
                add_pixel(m, &totals[array->labels[element]], i, element);
            for (int64_t label = 1; label <= call->counts[number]; label++) {
                totals[label].cells[IMAGE] = number;
                totals[label].cells[LABEL] = label;
                assert_row(m, &totals[label], array->grid.axes);
            }
            free(totals);
        }
    }
    assert_int_equal(m->row, m->columns[LABEL]->elements);
}

static void add_intensities(measurement *m, skerry_array *views) {
    const skerry_type type = (skerry_type)(1 + random_below(SKERRY_FLOAT64));
    const int shades = 1 + (int)random_below(make_palette(type, m->palette));
    for (size_t i = 0; i < m->call->count; i++) {
        const skerry_array *image = &m->call->images[i];
        buffer *values = m->intensities[i] = make_buffer(
            image->location, type, image->ndim, image->shape, (layout)random_below(LAYOUTS));
        for (int64_t element = 0; element < values->elements; element++)
            set_bits(values, element, m->palette[random_below(shades)].bits);
        upload(values);
        views[i] = values->view;
    }
    m->options.intensities = views;
}

static void check_measure(trial *call) {
    measurement m = {
        call, .options = {call->options, .spacing = {1, 0.5, 3}, .moments = random_below(2)}};
    skerry_array intensities[MAX_ARRAYS];
    if (random_below(2)) add_intensities(&m, intensities);
    const bool with_labels = random_below(2);
    if (with_labels) add_outputs(call, random_label_type());
    int64_t *counts = calloc(call->image_count + 1, sizeof *counts);
    skerry_table table = {.reserve = reserve, .user = &m};
    assert_ok(skerry_measure(context, call->images, with_labels ? call->outputs : NULL, call->count,
                             counts, &table, &m.options));
    assert_labels(call, counts);
    for (int i = 0; i < COLUMNS; i++) download(m.columns[i]);
    assert_table(&m);
    for (int i = 0; i < COLUMNS; i++) free_buffer(m.columns[i]);
    for (size_t i = 0; i < call->count; i++) free_buffer(m.intensities[i]);
    free(counts);
}

static void tables_match(void **state) { run_trials(TO_MEASURE, check_measure); }

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(tables_match)};
    RUN_ON_BACKEND(tests);
}
