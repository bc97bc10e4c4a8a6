// Contacts and overlaps equal a count pixel by pixel, and scores are the same on every device.
#include "core/basics.h"
#include "label/trial.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_COLUMNS = 12 };

// A table that takes its memory where the images are, and is then copied to the host.
typedef struct {
    skerry_table table;
    skerry_column columns[MOST_COLUMNS];
    skerry_location where;
    int64_t *cells[MOST_COLUMNS];
} result;

static void reserve(skerry_table *table) {
    const result *self = table->user;
    for (size_t i = 0; i < table->column_count; i++)
        table->columns[i].data = allocate_at(self->where, SK_MAX(table->rows, 1) * sizeof(int64_t));
    table->capacity = table->rows;
}

static void run_call(result *self, const char *name, skerry_call call) {
    for (size_t i = 0; !call.operation || strcmp(call.operation->name, name) != 0; i++)
        call.operation = skerry_operation_at(i);
    call.is_list = true;
    skerry_description description = {self->columns, MOST_COLUMNS};
    assert_ok(skerry_describe(&call, &description));
    self->where = call.operands[0]->location;
    self->table =
        (skerry_table){self->columns, description.column_count, .reserve = reserve, .user = self};
    call.table = &self->table;
    assert_ok(skerry_run(context, &call));
    for (size_t i = 0; i < self->table.column_count; i++) {
        const size_t bytes = self->table.rows * sizeof(int64_t);
        self->cells[i] = calloc(bytes + 1, 1);
        if (bytes) copy_at(self->where, self->cells[i], self->columns[i].data, bytes);
        free_at(self->where, self->columns[i].data);
    }
}

static void release(result *self) {
    for (size_t i = 0; i < self->table.column_count; i++) free(self->cells[i]);
}

static long double cell(const result *self, size_t column, int64_t row) {
    double real;
    memcpy(&real, &self->cells[column][row], sizeof real);
    if (self->columns[column].type == SKERRY_FLOAT64) return real;
    if (self->columns[column].type == SKERRY_UINT64) return (uint64_t)self->cells[column][row];
    return self->cells[column][row];
}

static void assert_cell(const result *got, size_t column, int64_t row, long double expected) {
    assert_same(got->columns[column].name, row, cell(got, column, row), expected,
                got->columns[column].type == SKERRY_FLOAT64 ? 1e-12 : 0);
}

static void assert_as_on_one_thread(const char *name, skerry_call call,
                                    skerry_execution *execution) {
    result got, expected;
    run_call(&got, name, call);
    *execution = (skerry_execution){"cpu", 1};
    run_call(&expected, name, call);
    *execution = (skerry_execution){0};
    assert_same("rows", 0, got.table.rows, expected.table.rows, 0);
    for (size_t column = 0; column < got.table.column_count; column++)
        for (int64_t row = 0; row < got.table.rows; row++)
            assert_cell(&got, column, row, cell(&expected, column, row));
    release(&got);
    release(&expected);
}

// ---- Random trials ----

// The trial's arrays that have as many axes as its first, each with a partner of another type.
typedef struct {
    size_t count;
    buffer *partners[MAX_ARRAYS];
    skerry_array views[MAX_ARRAYS];
    uint8_t *shades[MAX_ARRAYS];
    shade palette[MAX_SHADES];
} partners;

static partners draw_partners(const trial *call, skerry_type type) {
    partners all = {0};
    const int shades = make_palette(type, all.palette);
    for (; all.count < call->count && call->arrays[all.count].grid.axes == call->arrays->grid.axes;
         all.count++) {
        const trial_array *array = &call->arrays[all.count];
        const skerry_array *like = &array->image->view;
        buffer *made = all.partners[all.count] =
            make_buffer(call->where, type, like->ndim, like->shape, random_below(LAYOUTS));
        uint8_t *own = all.shades[all.count] = allocate_at(SKERRY_HOST, made->elements + 1);
        const uint32_t odds = 1 + random_below(200);
        for (int64_t i = 0; i < made->elements; i++) {
            own[i] = (random_below(odds) ? array->shades[i] : random_below(MAX_SHADES)) % shades;
            set_bits(made, i, all.palette[own[i]].bits);
        }
        upload(made);
        all.views[all.count] = made->view;
    }
    return all;
}

static void free_partners(partners *all) {
    for (size_t i = 0; i < all->count; i++) {
        free_buffer(all->partners[i]);
        free_at(SKERRY_HOST, all->shades[i]);
    }
}

// For each two shades of one image, or of it and its partner.
typedef struct {
    long double counts[MAX_SHADES][MAX_SHADES], measures[MAX_SHADES][MAX_SHADES];
} matrix;

// Shades of equal value, as a bool has, count as the first of them.
static int first_like(const shade *palette, int index) {
    int first = 0;
    while (palette[first].value != palette[index].value) first++;
    return first;
}

static void assert_rows(const result *got, int64_t *row, int64_t image, const matrix *expected,
                        const shade *a, const shade *b) {
    const int64_t first = *row;
    for (int i = 0; i < MAX_SHADES; i++)
        for (int k = 0; k < MAX_SHADES; k++)
            *row += expected->counts[i][k] && a[i].value && b[k].value;
    assert_true(*row <= got->table.rows);
    for (int64_t at = first; at < *row; at++) {
        const long double own = cell(got, 1, at), other = cell(got, 2, at);
        int i = 0, k = 0;
        while (i < MAX_SHADES - 1 && a[i].value != own) i++;
        while (k < MAX_SHADES - 1 && b[k].value != other) k++;
        assert_true(own && other);
        assert_true(at == first || own > cell(got, 1, at - 1) ||
                    (own == cell(got, 1, at - 1) && other > cell(got, 2, at - 1)));
        const long double cells[] = {image, a[i].value, b[k].value, expected->counts[i][k],
                                     expected->measures[i][k]};
        for (size_t column = 0; column < SK_COUNT_OF(cells); column++)
            assert_cell(got, column, at, cells[column]);
    }
}

static matrix count_contacts(const trial *call, const grid *shape, const uint8_t *shades,
                             const skerry_contacts_options *options) {
    matrix found = {0};
    for (int64_t pixel = 0; pixel < shape->pixels; pixel++) {
        int64_t at[3];
        coordinates_of(shape, pixel, at);
        for (int code = 0; code < (shape->axes == 3 ? 27 : shape->axes == 2 ? 9 : 3); code++) {
            int64_t other = 0;
            int moved = 0;
            double area = 1;
            for (int axis = 0, rest = code; axis < shape->axes; axis++, rest /= 3) {
                const int64_t to = at[axis] + rest % 3 - 1;
                moved += to < 0 || to >= shape->shape[axis] ? 9 : to != at[axis];
                area *= to == at[axis] ? options->spacing[axis] : 1;
                other = other * shape->shape[axis] + to;
            }
            if (moved > options->connectivity) continue;
            const int a = first_like(call->palette, shades[pixel]),
                      b = first_like(call->palette, shades[other]);
            if (call->palette[a].value >= call->palette[b].value) continue;
            found.counts[a][b]++;
            found.measures[a][b] += moved == 1 ? area : 0;
        }
    }
    return found;
}

static matrix count_overlaps(const trial *call, const partners *others, size_t array,
                             int64_t image) {
    const int64_t pixels = call->arrays[array].grid.pixels;
    long double a_sizes[MAX_SHADES] = {0}, b_sizes[MAX_SHADES] = {0};
    matrix found = {0};
    for (int64_t i = image * pixels; i < (image + 1) * pixels; i++) {
        const int a = first_like(call->palette, call->arrays[array].shades[i]),
                  b = first_like(others->palette, others->shades[array][i]);
        found.counts[a][b]++;
        a_sizes[a]++;
        b_sizes[b]++;
    }
    for (int a = 0; a < MAX_SHADES; a++)
        for (int b = 0; b < MAX_SHADES; b++)
            found.measures[a][b] =
                found.counts[a][b] / fmaxl(a_sizes[a] + b_sizes[b] - found.counts[a][b], 1);
    return found;
}

static void check_counts(trial *call) {
    const skerry_type types[] = {SKERRY_BOOL, SKERRY_INT8, SKERRY_UINT16, SKERRY_INT32,
                                 SKERRY_UINT64};
    partners others = draw_partners(call, types[random_below(SK_COUNT_OF(types))]);
    const skerry_contacts_options touching = {call->options.execution,
                                              call->options.ndim,
                                              1 + (int)random_below(call->arrays->grid.axes),
                                              {0.5, 3, 1.25}};
    const skerry_overlap_options sharing = {call->options.execution, call->options.ndim};
    result contacts, overlaps;
    run_call(&contacts, "contacts", (skerry_call){NULL, &touching, others.count, {call->images}});
    run_call(&overlaps, "overlap",
             (skerry_call){NULL, &sharing, others.count, {call->images, others.views}});
    int64_t contact = 0, overlap = 0, index = 0;
    for (size_t i = 0; i < others.count; i++)
        for (int64_t image = 0; image < call->arrays[i].images; image++, index++) {
            const trial_array *array = &call->arrays[i];
            matrix expected = count_contacts(call, &array->grid,
                                             array->shades + image * array->grid.pixels, &touching);
            assert_rows(&contacts, &contact, index, &expected, call->palette, call->palette);
            expected = count_overlaps(call, &others, i, image);
            assert_rows(&overlaps, &overlap, index, &expected, call->palette, others.palette);
        }
    assert_same("contacts", 0, contacts.table.rows, contact, 0);
    assert_same("overlaps", 0, overlaps.table.rows, overlap, 0);
    release(&contacts);
    release(&overlaps);
    free_partners(&others);
}

static void check_scores(trial *call) {
    partners others = draw_partners(call, call->type);
    skerry_compare_options options = {call->options.execution, call->options.ndim,
                                      .instances = !random_below(3)};
    if (!options.instances) options.connectivity = (int)random_below(2);
    if (random_below(2))
        memcpy(options.spacing, (double[]){2.5013, 0.7, 0.9766}, 3 * sizeof(double));
    // The simulated driver takes long over each image.
    int64_t images = 0;
    for (size_t i = 0; i < others.count; i++) images += call->arrays[i].images;
    if (!simulated || images < 8)
        assert_as_on_one_thread(
            "compare", (skerry_call){NULL, &options, others.count, {call->images, others.views}},
            &options.execution);
    free_partners(&others);
}

static void pairs_equal_the_reference(void **state) { run_trials(TO_COMPRESS, check_counts); }
static void scores_are_the_same_everywhere(void **state) { run_trials(TO_COMPRESS, check_scores); }

// ---- Many pairs, and few ----

// Squares of `side` pixels with sparse labels, which lie `shift` pixels from the corner.
static buffer *make_squares(int64_t length, int64_t side, int64_t shift) {
    buffer *made = make_buffer(location, SKERRY_UINT64, 2, (int64_t[]){length, length}, CONTIGUOUS);
    for (int64_t i = 0; i < made->elements; i++)
        set_bits(made, i,
                 UINT64_MAX - 0x10000001 * (uint64_t)((i / length + shift) / side * length +
                                                      (i % length + shift) / side));
    upload(made);
    return made;
}

static void any_number_of_pairs_fits(void **state) {
    const int64_t length = simulated ? 60 : 1000, sides[] = {1, 20, length + 3};
    for (size_t i = 0; i < SK_COUNT_OF(sides); i++) {
        buffer *a = make_squares(length, sides[i], 0), *b = make_squares(length, sides[i], 3);
        const int64_t across = SK_CEIL_DIV(length, sides[i]);
        result contacts;
        skerry_compare_options options = {.instances = true};
        skerry_overlap_options sharing = {0};
        run_call(&contacts, "contacts", (skerry_call){NULL, NULL, 1, {&a->view}});
        assert_int_equal(contacts.table.rows, 2 * across * (across - 1));
        for (int64_t row = 0; row < contacts.table.rows; row++)
            assert_cell(&contacts, 3, row, sides[i]);
        assert_as_on_one_thread("overlap", (skerry_call){NULL, &sharing, 1, {&a->view, &b->view}},
                                &sharing.execution);
        assert_as_on_one_thread("compare", (skerry_call){NULL, &options, 1, {&a->view, &b->view}},
                                &options.execution);
        release(&contacts);
        free_buffer(a);
        free_buffer(b);
    }
}

static void wrong_calls_are_refused(void **state) {
    int32_t pixels[] = {1, 2, 3};
    int64_t counts[1];
    const skerry_array image = {pixels, SKERRY_INT32, 1, (int64_t[]){3}};
    skerry_table table = TABLE_OF_SIZES(1, counts);
    assert_fails(skerry_overlap(context, &image, &image, 1, &table, NULL), SKERRY_ERROR_OVERFLOW,
                 "3 are needed");
    assert_fails(skerry_overlap(context, &image, NULL, 1, &table, NULL), SKERRY_ERROR_ARGUMENT,
                 "b is a null pointer");
    table.capacity = 3;
    assert_fails(skerry_contacts(context, &image, 1, &table, NULL), SKERRY_ERROR_ARGUMENT,
                 "no column named 'num_pixels'");
    assert_fails(
        skerry_compare(context, &image, &image, 1, &table, &(skerry_compare_options){.iou = 0.4}),
        SKERRY_ERROR_ARGUMENT, "at least 0.5");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(pairs_equal_the_reference),
                                       cmocka_unit_test(scores_are_the_same_everywhere),
                                       cmocka_unit_test(any_number_of_pairs_fits),
                                       cmocka_unit_test(wrong_calls_are_refused)};
    RUN_ON_BACKEND(tests);
}
