// Seeded random calls to watershed, and to label with split and fill_holes, give the reference's
// result.
#include "core/basics.h"
#include "reference.h"
#include "spacings.h"

#include <math.h>
#include <stdlib.h>

static buffer *make_like(const trial *call, const trial_array *array, skerry_type type) {
    const skerry_array *image = &array->image->view;
    return make_buffer(call->where, type, image->ndim, image->shape,
                       random_below(2) ? CONTIGUOUS : random_below(LAYOUTS));
}

// A trial's image has few values, and so many plateaus. Otherwise it is the mask of a rough slope.
typedef struct {
    bool is_mask, has_markers;
    skerry_type height_type, marker_type;
    buffer *heights[MAX_ARRAYS], *markers[MAX_ARRAYS];
    skerry_array height_views[MAX_ARRAYS], marker_views[MAX_ARRAYS];
    skerry_watershed_options options;
} flood_call;

static void draw_heights(const trial *call, trial_array *array, buffer *own, long double *heights) {
    const uint32_t roughness = 1 + random_below(random_below(2) ? 4 : 3000);
    const int64_t width = array->grid.shape[array->grid.axes - 1];
    for (int64_t i = 0; i < array->image->elements; i++) {
        const long double value = call->palette[array->shades[i]].value;
        const int64_t rough =
            llabs(i % width % 41 - 20) + llabs(i / width % 23 - 11) + random_below(roughness);
        heights[i] = own ? rough : value;
        array->kinds[i] = !isnan(value) && (!own || value != 0);
        if (own) set_bits(own, i, rough);
    }
    if (own) upload(own);
}

static void draw_markers(buffer *markers, int64_t *values) {
    const uint32_t odds = 1 + random_below(random_below(2) ? 20 : 5000);
    const bool are_solid = !random_below(4); // with scattered gaps
    for (int64_t i = 0; i < markers->elements; i++) {
        const bool is_marked = !random_below(odds) != are_solid;
        set_bits(markers, i, values[i] = is_marked ? 1 + random_below(120) : 0);
    }
    upload(markers);
}

static void solve_array(trial *call, flood_call *flood, size_t index) {
    trial_array *array = &call->arrays[index];
    long double *heights = calloc(array->image->elements + 1, sizeof *heights);
    int64_t *markers = calloc(array->image->elements + 1, sizeof *markers);
    if (flood->is_mask) flood->heights[index] = make_like(call, array, flood->height_type);
    flood->height_views[index] = (flood->is_mask ? flood->heights[index] : array->image)->view;
    draw_heights(call, array, flood->heights[index], heights);
    if (flood->has_markers) {
        flood->marker_views[index] =
            (flood->markers[index] = make_like(call, array, flood->marker_type))->view;
        draw_markers(flood->markers[index], markers);
    }
    for (int64_t first = 0; first < array->image->elements; first += array->grid.pixels)
        flood_basins(&array->grid,
                     &(landscape){heights + first, array->kinds + first,
                                  flood->has_markers ? markers + first : NULL,
                                  flood->options.prominence},
                     array->labels + first);
    free(heights);
    free(markers);
}

static void check_watershed(trial *call) {
    const skerry_label_options *drawn = &call->options;
    flood_call flood = {
        random_below(2), random_below(2), SKERRY_UINT16 + random_below(6),
        SKERRY_UINT8 + random_below(8),
        .options = {drawn->execution, drawn->ndim, drawn->connectivity, drawn->wrap}};
    if (!flood.has_markers && random_below(2))
        flood.options.prominence = 0.5 * random_below(random_below(2) ? 8 : 2000);
    flood.options.masks = flood.is_mask ? call->images : NULL;
    flood.options.markers = flood.has_markers ? flood.marker_views : NULL;
    for (size_t i = 0; i < call->count; i++) solve_array(call, &flood, i);
    add_outputs(call, flood.has_markers ? flood.marker_type : random_label_type());

    skerry_execution *execution = &flood.options.execution;
    assert_ok(skerry_watershed_workspace_size(flood.height_views, call->count, &flood.options,
                                              &execution->workspace_size));
    execution->workspace = call->where ? allocate_at(call->where, execution->workspace_size) : NULL;
    assert_ok(
        skerry_watershed(context, flood.height_views, call->outputs, call->count, &flood.options));
    assert_labels(call, call->counts);
    if (execution->workspace) free_at(call->where, execution->workspace);
    for (size_t i = 0; i < call->count; i++) {
        free_buffer(flood.heights[i]);
        free_buffer(flood.markers[i]);
    }
}

// Returns the count.
static int64_t split_image(const skerry_label_options *options, const grid *image,
                           const int64_t weights[3], int *kinds, int64_t *labels) {
    if (options->fill_holes) flood_holes(image, kinds, options->fill_holes);
    if (!options->split) return flood_label(image, kinds, labels);
    measured *found = calloc(image->pixels + 1, sizeof *found);
    long double *heights = calloc(image->pixels + 1, sizeof *heights);
    search_distances(image, kinds, weights, found);
    for (int64_t pixel = 0; pixel < image->pixels; pixel++)
        heights[pixel] = -sqrtl(found[pixel].square);
    landscape land = {heights, kinds, NULL, options->prominence.as_real,
                      options->prominence.kind ? 0 : 0.02};
    for (int axis = 0; !options->prominence.kind && axis < image->axes; axis++)
        land.prominence = fmax(land.prominence, options->spacing[axis] / 2);
    const int64_t count = flood_basins(image, &land, labels);
    free(found);
    free(heights);
    return count;
}

static void check_early_steps(trial *call) {
    skerry_label_options *options = &call->options;
    int64_t weights[3], *counts = call->counts;
    if (!random_below(3)) options->fill_holes = random_below(2) ? INT64_MAX : 3;
    options->split = !options->fill_holes || random_below(2);
    if (options->split) draw_spacing(call, 1, weights);
    if (options->split && random_below(2))
        options->prominence =
            (skerry_scalar){SKERRY_SCALAR_REAL, .as_real = 0.0987 * random_below(20)};
    for (trial_array *array = call->arrays; array < call->arrays + call->count; array++)
        for (int64_t image = 0; image < array->images; image++) {
            int *kinds = array->kinds + image * array->grid.pixels;
            int64_t *labels = array->labels + image * array->grid.pixels;
            const int64_t count = split_image(options, &array->grid, weights, kinds, labels);
            *counts++ = drop_components(&array->grid, kinds, labels, count, options->min_size,
                                        options->largest);
        }

    add_outputs(call, random_label_type());
    skerry_execution *execution = &options->execution;
    assert_ok(skerry_label_workspace_size(call->images, call->count, options,
                                          &execution->workspace_size));
    execution->workspace = call->where ? allocate_at(call->where, execution->workspace_size) : NULL;
    counts = calloc(call->image_count + 1, sizeof *counts);
    assert_ok(skerry_label(context, call->images, call->outputs, call->count, counts, options));
    assert_labels(call, counts);
    if (execution->workspace) free_at(call->where, execution->workspace);
    free(counts);
}

static void the_watershed_equals_the_reference(void **state) {
    run_trials(TO_MEASURE, check_watershed);
}
static void pieces_equal_the_reference(void **state) { run_trials(TO_CLEAN, check_early_steps); }

static void scratch_is_bounded(void **state) {
    static const int64_t shapes[][3] = {{1, 1, 1 << 22},  {1, 1 << 21, 2}, {1, 2048, 2049},
                                        {2, 1 << 15, 33}, {1 << 18, 3, 5}, {33, 400, 400}};
    for (size_t i = 0; i < SK_COUNT_OF(shapes); i++) {
        const int64_t *shape = shapes[i];
        const skerry_array heights = {NULL, SKERRY_FLOAT64, 3, shape},
                           values = {NULL, SKERRY_INT64, 3, shape};
        const skerry_label_options split = {
            .min_size = 2, .split = true, .spacing = {1.009, 1.013, 1.013}};
        size_t bytes[3];
        assert_ok(skerry_watershed_workspace_size(&heights, 1, NULL, &bytes[0]));
        assert_ok(skerry_watershed_workspace_size(
            &heights, 1, &(skerry_watershed_options){.markers = &values, .masks = &values},
            &bytes[1]));
        assert_ok(skerry_label_workspace_size(&values, 1, &split, &bytes[2]));
        for (int k = 0; k < 3; k++)
            assert_in_range(bytes[k], 1, 24 * shape[0] * shape[1] * shape[2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_watershed_equals_the_reference),
                                       cmocka_unit_test(pieces_equal_the_reference),
                                       cmocka_unit_test(scratch_is_bounded)};
    RUN_ON_BACKEND(tests);
}
