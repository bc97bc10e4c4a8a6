// skerry expand: grows or shrinks objects by a distance.
#include "commands/changes.h"
#include "commands/no_data.h"
#include "options/shared.h"
#include "pipeline/budget.h"
#include "pipeline/pipeline.h"

#include <inttypes.h>
#include <stdlib.h>

static bool shrinks(const settings *asked) { return scalar_value(asked->growth) < 0; }

// `call->inputs` have the outputs' type.
static bool expand_inputs(const image_batch *call, skerry_label_options rule) {
    const settings *asked = call->asked;
    const skerry_expand_options options = {rule, scalar_value(asked->growth), asked->border};
    const bool done = explain_status(
        skerry_expand(call->context, call->inputs, call->outputs, call->count, &options), asked,
        *call->images);
    for (size_t i = 0; done && i < call->count; i++) {
        if (!shrinks(asked)) undo_on_no_data(asked, call->images[i]);
        if (!asked->quiet) call->counts[i] = count_changed(call->images[i], call->inputs[i].data);
    }
    return done;
}

// The library would copy grey values, where a mask is wanted.
static bool expand_masks(const image_batch *call, skerry_label_options rule) {
    size_t pixels = 0;
    for (size_t i = 0; i < call->count; i++) pixels += image_pixels(call->images[i]);
    uint8_t *masks = allocate(pixels, 1);
    bool done = masks != NULL;
    for (size_t i = 0, first = 0; done && i < call->count; i++) {
        const job_image *image = call->images[i];
        done = make_mask(call->context, foreground_rule(call->asked, image, rule.execution.threads),
                         &image->input, masks + first);
        call->inputs[i].data = masks + first;
        call->inputs[i].type = SKERRY_BOOL;
        first += image_pixels(image);
    }
    rule.threshold = rule.background = (skerry_scalar){0};
    rule.invert = false;
    done = done && expand_inputs(call, rule);
    free(masks);
    return done;
}

static bool expand_batch(const image_batch *call) {
    const skerry_label_options rule = spaced_options(&call->options);
    return is_by_value(call->asked) ? expand_inputs(call, rule) : expand_masks(call, rule);
}

static void print_change(const settings *asked, const job_image *image, FILE *stream) {
    fprintf(stream, "%s %" PRId64 " pixel%s", shrinks(asked) ? "removed" : "added", image->count,
            image->count == 1 ? "" : "s");
}

static double scratch_bytes(const job *self, double pixels) {
    return DISTANCE_BYTES * pixels + (is_by_value(self->asked) ? 0 : job_pixels(self));
}

static const struct image_operation expanding = {expand_batch, type_like_input, print_change,
                                                 .describes_on_stderr = true, scratch_bytes};

static const option_row expand_options[] = {
    {"by", "DISTANCE", "how far to grow, in the spacing's unit; a negative distance shrinks",
     SETTING(growth), &number_value},
    {"border", NULL, "shrink from the image's edges too", SETTING(border)},
    {0}};

static int run(int argc, char **argv) {
    settings asked = parse_settings(&expanding, argc, argv);
    asked.spacing_use = "--by is";
    require_output(&asked);
    if (!asked.growth.kind) usage_error("expand needs --by, the distance to grow or shrink by");
    if (asked.labelling.no_background) usage_error("expand needs a background");
    if (asked.border && !shrinks(&asked)) usage_error("--border needs a negative --by");
    return run_image_command(asked);
}

const command expand_command = {
    "expand",
    "Grow or shrink objects by a distance",
    "INPUT... -o PATH --by DISTANCE [OPTIONS]",
    "Gives each background pixel within the distance the value of the nearest object, so objects "
    "grow until they meet. A negative distance shrinks each away from every other value. The "
    "output has the input's values; with --binary, --threshold or --invert it is a "
    "black-and-white mask. " KINDS_OF_INPUT,
    (const option_group[]){{"Expanding", output_options},
                           {NULL, expand_options},
                           {NULL, spacing_options},
                           {"What is foreground", foreground_options},
                           {"Reading", reading_options},
                           {"Running", running_options},
                           {0}},
    "  skerry expand nuclei.tif -o cells.tif --by 10\n"
    "  skerry expand organs.nii.gz -o cores.nii.gz --by -2.5\n"
    "  skerry expand scans/ -o margins/ --threshold otsu --by 3 --spacing 1\n",
    run,
    .takes_files = true};
