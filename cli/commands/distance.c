// skerry distance: exact Euclidean distance maps.
#include "options/shared.h"
#include "pipeline/budget.h"
#include "pipeline/pipeline.h"

#include <string.h>

// Floats that are not negative lie in the order of their bits, and the others' bits are negative.
// Compared so, many are done at once.
static float greatest_float(const void *values, int64_t count) {
    int32_t most = 0;
    for (int64_t i = 0; i < count; i++) most = MAX(most, ((const int32_t *)values)[i]);
    float value;
    memcpy(&value, &most, sizeof value);
    return value;
}

static double find_greatest(const job_image *image) {
    const skerry_array *output = &image->output;
    if (output->type == SKERRY_FLOAT32) return greatest_float(output->data, image_pixels(image));
    double most = 0;
    for (double_blocks block = {output->data, output->type, image_pixels(image)};
         next_doubles(&block);)
        for (int64_t i = 0; i < block.count; i++) most = MAX(most, block.values[i]);
    return most;
}

static bool measure_distances(const image_batch *call) {
    const settings *asked = call->asked;
    const skerry_distance_options options = {spaced_options(&call->options), asked->squared,
                                             asked->is_signed, asked->border};
    const bool done = explain_status(
        skerry_distance(call->context, call->inputs, call->outputs, call->count, &options), asked,
        *call->images);
    for (size_t i = 0; done && !asked->quiet && i < call->count; i++)
        call->images[i]->greatest_distance = find_greatest(call->images[i]);
    return done;
}

static skerry_type distance_type(const job *self, skerry_type input) {
    return (void)input, self->asked->output_type;
}

static void print_greatest(const settings *asked, const job_image *image, FILE *stream) {
    const skerry_type type = image->output.type;
    const bool is_float = type_kind(type) == 'f';
    if (image->greatest_distance >= type_ceiling(type)) {
        fprintf(stream, "it is one object with no background, so every distance is %s",
                is_float ? "infinite" : "the type's maximum");
        if (!asked->border) fputs("; --border measures to the outside", stream);
        return;
    }
    fprintf(stream, "greatest %sdistance %.*g", asked->squared ? "squared " : "", is_float ? 7 : 19,
            image->greatest_distance);
    if (image->unit) fprintf(stream, " %s%s", image->unit, asked->squared ? "^2" : "");
}

static double scratch_bytes(const job *self, double pixels) {
    return (void)self, DISTANCE_BYTES * pixels;
}

static const struct image_operation distances = {measure_distances, distance_type, print_greatest,
                                                 .scratch_bytes = scratch_bytes};

static const option_row distance_options[] = {
    {"distance-type", "TYPE",
     "float32 (default) or float64; with --squared also uint16, int32, uint32 or int64",
     SETTING(output_type), &distance_type_value},
    {"squared", NULL, "write the squares of the distances", SETTING(squared)},
    {"signed", NULL, "give the background the negative of its distance to the foreground",
     SETTING(is_signed)},
    {"border", NULL, "count what lies outside the image as background", SETTING(border)},
    {0}};

static void check_type(const settings *asked) {
    const char *name = skerry_type_name(asked->output_type);
    const char kind = type_kind(asked->output_type);
    if (kind != 'f' && !asked->squared)
        usage_error("--distance-type %s needs --squared, as distances are not whole numbers", name);
    if (kind == 'u' && asked->is_signed) usage_error("--signed distances do not fit %s", name);
    const bool to_png =
        asked->format == FORMAT_PNG ||
        (format_of_name(asked->output, NULL) == FORMAT_PNG && !facts_of(asked->output).is_folder);
    if (to_png && asked->output_type != SKERRY_UINT16)
        usage_error(".png cannot hold %s distances; .tif, .nii.gz and .npy can", name);
}

static int run(int argc, char **argv) {
    settings asked = parse_settings(&distances, argc, argv);
    asked.writes = HOLDS_DISTANCES;
    asked.spacing_use = "its distances are";
    if (!asked.output_type) asked.output_type = SKERRY_FLOAT32;
    require_output(&asked);
    check_type(&asked);
    return run_image_command(asked);
}

const command distance_command = {
    "distance",
    "Write exact Euclidean distance maps",
    "INPUT... -o PATH [OPTIONS]",
    "Gives each foreground pixel its distance to the nearest pixel of another value, and the "
    "background 0, and prints the greatest distance. " KINDS_OF_INPUT,
    (const option_group[]){{"Distances", output_options},
                           {NULL, distance_options},
                           {NULL, spacing_options},
                           {"What is foreground", foreground_options},
                           {"Reading", reading_options},
                           {"Running", running_options},
                           {0}},
    "  skerry distance mask.png -o distances.tif\n"
    "  skerry distance organs.nii.gz -o depth.nii.gz --binary --signed\n"
    "  skerry distance roads/ -o to_roads/ --invert --spacing 0.5\n",
    run,
    .takes_files = true};
