// Seeded random images give the whole image's labels and table when they are cut into blocks: by a
// caller of the public steps, and by the library for a list of devices.
#include "trial.h"

#include "blocks/divide.h"
#include "core/basics.h"

#include <stdlib.h>

enum { REALS = 11, WHOLES = 9, MOST_CUTS = 3 };

// A table in host memory.
typedef struct {
    skerry_table table;
    double *reals;
    int64_t *wholes;
    uint64_t *values;
    bool *borders;
    skerry_column list[32];
} columns;

static void reserve(skerry_table *table) {
    columns *all = table->user;
    const int64_t rows = table->capacity = table->rows;
    double *real = all->reals = calloc(REALS * rows + 1, sizeof *real);
    int64_t *whole = all->wholes = calloc(WHOLES * rows + 1, sizeof *whole);
    all->values = calloc(rows + 1, sizeof(uint64_t));
    all->borders = calloc(rows + 1, sizeof(bool));
    for (skerry_column *column = table->columns; column < table->columns + table->column_count;
         column++) {
        if (!strcmp(column->name, "value"))
            column->data = all->values;
        else if (!strcmp(column->name, "intensity_mean"))
            column->data = all->reals + (REALS - 1) * rows;
        else if (column->type == SKERRY_BOOL)
            column->data = all->borders;
        else if (column->type == SKERRY_FLOAT64)
            column->data = (real += rows) - rows;
        else
            column->data = (whole += rows) - rows;
    }
}

static columns *new_columns(const skerry_array *images, size_t count,
                            const skerry_measure_options *options) {
    columns *all = calloc(1, sizeof *all);
    all->table = (skerry_table){all->list, SK_COUNT_OF(all->list), .reserve = reserve, .user = all};
    assert_ok(skerry_measure_columns(images, count, options, all->list, &all->table.column_count));
    return all;
}

static void free_columns(columns *all) {
    free(all->reals);
    free(all->wholes);
    free(all->values);
    free(all->borders);
    free(all);
}

// Only means of floats may differ, in their rounding.
static void assert_equal_and_free(columns *got, columns *expected) {
    const int64_t rows = expected->table.rows;
    assert_same("rows", 0, got->table.rows, rows, 0);
    for (int64_t i = 0; i < WHOLES * rows; i++)
        assert_same("whole cell", i, got->wholes[i], expected->wholes[i], 0);
    for (int64_t i = 0; i < REALS * rows; i++)
        assert_same("real cell", i, got->reals[i], expected->reals[i],
                    i >= (REALS - 1) * rows ? 1e-12 : 0);
    assert_same("values", 0, memcmp(got->values, expected->values, 8 * rows) != 0, 0, 0);
    assert_same("borders", 0, memcmp(got->borders, expected->borders, rows) != 0, 0, 0);
    free_columns(got);
    free_columns(expected);
}

static skerry_measure_options draw_measuring(const trial *call, const skerry_array *images) {
    return (skerry_measure_options){call->options, random_below(2) ? images : NULL,
                                    .spacing = {2, 0.5, 3}, .moments = random_below(2),
                                    .unconnected = !random_below(4)};
}

// A box of the image, which is a block or else two halves with a seam.
typedef struct node {
    int64_t origin[3], shape[3];
    struct node *halves[2];
    skerry_packet seam;
} node;

typedef struct {
    skerry_array image, labels;
    skerry_measure_options options;
    bool measured;
    skerry_packet *rows;
    size_t row_packets;
} cutting;

static skerry_array view_of(const skerry_array *whole, const node *box) {
    skerry_array view = *whole;
    for (int axis = 0; axis < whole->ndim; axis++)
        view.data = (char *)view.data + box->origin[axis] * whole->strides[axis];
    view.shape = box->shape;
    return view;
}

// Without a numbering it summarises.
static void run_block(cutting *cut, const node *box, const skerry_packet *numbering,
                      skerry_packet *result) {
    const skerry_block block = {view_of(&cut->image, box), box->origin, cut->image.shape,
                                cut->measured};
    const skerry_array labels = view_of(&cut->labels, box);
    skerry_measure_options options = cut->options;
    if (options.intensities) options.intensities = &block.image;
    assert_ok(numbering ? skerry_block_finish(context, &block, numbering,
                                              cut->measured && options.unconnected ? NULL : &labels,
                                              result, &options)
                        : skerry_block_summarise(context, &block, result, &options));
}

// Halves are cut independently, so blocks need not form a grid. Many cuts shave off one pixel.
static skerry_packet summarise(cutting *cut, node *box, int cuts) {
    skerry_packet summary, parts[2];
    int axis = (int)random_below(cut->image.ndim);
    if (box->shape[axis] < 2) axis = (axis + 1) % cut->image.ndim;
    const int64_t length = box->shape[axis];
    if (!cuts || length < 2) {
        run_block(cut, box, NULL, &summary);
        return summary;
    }
    const int64_t first = random_below(3) ? 1 + random_below(length - 1) : 1;
    const int lower = (int)random_below(2);
    for (int i = 0; i < 2; i++) {
        node *half = box->halves[i] = malloc(sizeof *half);
        *half = *box;
        half->halves[0] = NULL;
        half->origin[axis] += i == lower ? 0 : first;
        half->shape[axis] = i == lower ? first : length - first;
        parts[i] = summarise(cut, half, cuts - 1);
    }
    assert_ok(skerry_block_join(&parts[0], &parts[1], &summary, &box->seam));
    skerry_packet_free(&parts[0]);
    skerry_packet_free(&parts[1]);
    return summary;
}

static void finish(cutting *cut, node *box, skerry_packet numbering) {
    if (box->halves[0]) {
        skerry_packet parts[2];
        assert_ok(skerry_block_split(&box->seam, &numbering, &parts[0], &parts[1]));
        skerry_packet_free(&box->seam);
        for (int i = 0; i < 2; i++) {
            finish(cut, box->halves[i], parts[i]);
            free(box->halves[i]);
        }
    } else {
        run_block(cut, box, &numbering, cut->measured ? &cut->rows[cut->row_packets++] : NULL);
    }
    skerry_packet_free(&numbering);
}

static skerry_array first_image(const buffer *array, int axes) {
    const int leading = array->view.ndim - axes;
    return (skerry_array){array->view.data,       array->view.type,         axes,
                          array->shape + leading, array->strides + leading, array->view.location};
}

static columns *measure_on_host(const trial *call, const skerry_measure_options *asked) {
    const buffer *array = call->arrays->image;
    skerry_array image = first_image(array, call->options.ndim);
    image.data = array->mirror + array->offset;
    image.location = SKERRY_HOST;
    skerry_measure_options options = *asked;
    options.label.execution.device = "cpu";
    if (options.intensities) options.intensities = &image;
    columns *table = new_columns(&image, 1, &options);
    assert_ok(skerry_measure(context, &image, NULL, 1, NULL, &table->table, &options));
    return table;
}

static void check_steps(trial *call) {
    const trial_array *array = call->arrays;
    if (!array->image->elements) return;
    add_outputs(call, random_label_type());
    const int cuts = (int)random_below(1 + (simulated ? MOST_CUTS : 3 * MOST_CUTS));
    cutting cut = {first_image(array->image, call->options.ndim),
                   first_image(array->output, call->options.ndim),
                   draw_measuring(call, call->images), random_below(2),
                   calloc(1u << cuts, sizeof *cut.rows)};
    node whole = {{0}};
    memcpy(whole.shape, cut.image.shape, cut.image.ndim * sizeof *whole.shape);
    skerry_packet summary = summarise(&cut, &whole, cuts), numbering;
    int64_t count;
    assert_ok(skerry_block_number(&summary, &numbering, &count));
    skerry_packet_free(&summary);
    const bool filters_rows = cut.measured && cut.options.unconnected && call->options.min_size;
    if (!filters_rows) assert_same("count", 0, count, call->counts[0], 0);
    finish(&cut, &whole, numbering);

    download(array->output);
    for (int64_t i = 0; !(cut.measured && cut.options.unconnected) && i < array->grid.pixels; i++)
        assert_same("label", i, get_bits(array->output, i), array->labels[i], 0);
    if (cut.measured) {
        skerry_measure_options options = cut.options;
        if (options.intensities) options.intensities = &cut.image;
        columns *got = new_columns(&cut.image, 1, &options);
        assert_ok(skerry_block_table(cut.rows, cut.row_packets, &got->table, &cut.options));
        assert_equal_and_free(got, measure_on_host(call, &cut.options));
    }
    for (size_t i = 0; i < cut.row_packets; i++) skerry_packet_free(&cut.rows[i]);
    free(cut.rows);
}

static void the_public_steps_match(void **state) { run_trials(TO_MEASURE, check_steps); }

static void check_divided(trial *call) {
    static const char *const simulated_lists[] = {"cuda", "cuda:2,cuda:0", "cpu,cuda:1,cuda:1"};
    int64_t pixels = 0;
    for (size_t i = 0; i < call->count; i++) pixels += call->arrays[i].image->elements;
    if (call->image_count > 4) return;
    sk_block_tuning.most_pixels = 1 + pixels / (1 + random_below(simulated ? 4 : 40));
    add_outputs(call, random_label_type());
    skerry_measure_options options = draw_measuring(call, call->images);
    const skerry_array *outputs = options.unconnected ? NULL : call->outputs;
    int64_t counts[2][4];
    columns *tables[] = {new_columns(call->images, call->count, &options),
                         new_columns(call->images, call->count, &options)};
    for (int divided = 0; divided < 2; divided++) {
        options.label.execution.device = !divided    ? "cpu"
                                         : simulated ? simulated_lists[random_below(3)]
                                                     : "cuda:0,cuda:0";
        assert_ok(skerry_measure(context, call->images, divided ? outputs : NULL, call->count,
                                 counts[divided], &tables[divided]->table, &options));
    }
    assert_memory_equal(counts[1], counts[0], call->image_count * sizeof **counts);
    assert_equal_and_free(tables[1], tables[0]);
    if (outputs) assert_labels(call, counts[1]);
}

static void device_lists_match(void **state) {
    const skerry_location gpu = location;
    if (gpu == SKERRY_HOST) skip();
    const struct sk_block_tuning usual = sk_block_tuning;
    sk_block_tuning.least_pixels = 1;
    location = SKERRY_HOST; // where the trials put their arrays
    run_trials(TO_MEASURE, check_divided);
    location = gpu;
    sk_block_tuning = usual;
}

static void a_wrong_packet_is_refused(void **state) {
    uint8_t pixels[] = {1, 0, 1, 1};
    const int64_t one[] = {1}, whole[] = {4}, origins[] = {0, 1, 2, 3};
    skerry_block blocks[4];
    skerry_packet summaries[4], joined, seam, numbering;
    for (int i = 0; i < 4; i++) {
        blocks[i] = (skerry_block){{pixels + i, SKERRY_UINT8, 1, one}, origins + i, whole};
        const skerry_measure_options options = {.label.min_size = i == 3 ? 2 : 0};
        assert_ok(skerry_block_summarise(context, &blocks[i], &summaries[i], &options));
    }
    assert_fails(skerry_block_join(&summaries[0], &summaries[2], &joined, &seam),
                 SKERRY_ERROR_ARGUMENT, "share one whole face");
    assert_fails(skerry_block_join(&summaries[2], &summaries[3], &joined, &seam),
                 SKERRY_ERROR_ARGUMENT, "differ in their options");
    assert_fails(skerry_block_number(&summaries[0], &numbering, NULL), SKERRY_ERROR_ARGUMENT,
                 "join all blocks");
    assert_fails(skerry_block_finish(context, blocks, summaries, NULL, NULL, NULL),
                 SKERRY_ERROR_ARGUMENT, "in place of a numbering");
    for (size_t byte = 0; byte < summaries->size; byte++) {
        const skerry_packet cut_short = {summaries->data, byte};
        assert_fails(skerry_block_join(&cut_short, &summaries[1], &joined, &seam),
                     SKERRY_ERROR_ARGUMENT, "the summary is");
        ((char *)summaries->data)[byte] ^= 16;
        assert_fails(skerry_block_join(summaries, &summaries[1], &joined, &seam),
                     SKERRY_ERROR_ARGUMENT, "the summary is");
        ((char *)summaries->data)[byte] ^= 16;
    }
    blocks->memory_limit = 50;
    assert_fails(skerry_block_summarise(context, blocks, &joined, NULL), SKERRY_ERROR_MEMORY,
                 "its limit is 50");
    blocks->origin = whole;
    assert_fails(skerry_block_summarise(context, blocks, &joined, NULL), SKERRY_ERROR_ARGUMENT,
                 "does not lie within");

    const skerry_block all = {{pixels, SKERRY_UINT8, 1, whole}, origins, whole};
    assert_ok(skerry_block_summarise(context, &all, &joined, NULL));
    assert_ok(skerry_block_number(&joined, &numbering, NULL));
    pixels[1] = 1;
    assert_fails(skerry_block_finish(context, &all, &numbering, NULL, NULL, NULL),
                 SKERRY_ERROR_ARGUMENT, "have changed");
    skerry_packet_free(&joined);
    skerry_packet_free(&numbering);
    for (int i = 0; i < 4; i++) skerry_packet_free(&summaries[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_public_steps_match),
                                       cmocka_unit_test(device_lists_match),
                                       cmocka_unit_test(a_wrong_packet_is_refused)};
    RUN_ON_BACKEND(tests);
}
