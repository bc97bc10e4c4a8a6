// Seeded random calls that choose components by their rows give the reference's labels. Every
// component meets their conditions, which are there to run each pass on arrays of any layout.
#include "core/array.h"
#include "label/trial.h"

#include <stdlib.h>

static size_t list_conditions(trial *call, skerry_condition *conditions) {
    static const char *const by_axes[][4] = {
        {"extent", "euler_number"},
        {"perimeter", "feret_diameter_max", "rotated_box-2", "circularity"},
        {"extent", "sphericity"}};
    const int axes = call->arrays->grid.axes;
    size_t count = 0;
    conditions[count++].column = "extent";
    for (size_t i = 1; i < call->count; i++)
        if (call->arrays[i].grid.axes != axes) return 0;
    for (int i = 0; i < 4 && by_axes[axes - 1][i]; i++)
        if (random_below(3)) conditions[count++].column = by_axes[axes - 1][i];
    if (sk_type_is_float(call->type)) return count; // infinities would give NaN
    call->options.intensities = call->images;
    conditions[count++].column = "intensity_median";
    conditions[count++].column = "intensity_std";
    return count;
}

static void check_labels(trial *call) {
    skerry_condition conditions[8] = {0};
    skerry_label_options *options = &call->options;
    options->keep = conditions;
    options->keep_count = list_conditions(call, conditions);
    add_outputs(call, random_label_type());
    int64_t *counts = calloc(call->image_count + 1, sizeof *counts);
    assert_ok(skerry_label(context, call->images, call->outputs, call->count, counts, options));
    assert_labels(call, counts);
    free(counts);
}

static void labels_equal_the_reference(void **state) {
    (void)state;
    run_trials(TO_MEASURE, check_labels);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(labels_equal_the_reference)};
    RUN_ON_BACKEND(tests);
}
