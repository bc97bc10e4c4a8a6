// skerry clean: drops small components and fills holes.
#include "images/run.h"
#include "images/values.h"

static bool parse_largest_hole(const char *text, void *field) {
    *(int64_t *)field = INT64_MAX;
    return !text || pixels_value.parse(text, field);
}

static const option_row hole_options[] = {
    {"fill-holes", "[=MAX]", "fill holes, or those of up to MAX pixels", SETTING(fill_holes),
     &(const value_kind){parse_largest_hole, "a number of pixels"}},
    {0}};

static int run(int argc, char **argv) {
    settings asked = parse_settings(argc, argv);
    asked.cleaning = true;
    if (!asked.output) usage_error("clean needs -o, a file or folder to write to");
    if (asked.labelling.no_background) usage_error("clean needs a background");
    if (asked.labelling.connectivity && !asked.labelling.min_size && !asked.labelling.largest)
        usage_error("--connectivity needs --min-size or --largest; holes always connect by faces");
    return run_image_command(asked);
}

const command clean_command = {
    "clean",
    "Drop small components and fill holes",
    "INPUT... -o PATH [OPTIONS]",
    "Drops components, then fills holes, for all classes at once, and says what changed. The "
    "output has the input's "
    "values; with --binary, --threshold or --invert it is a black-and-white mask. " KINDS_OF_INPUT,
    (const option_group[]){{"Cleaning", output_options},
                           {NULL, filter_options},
                           {NULL, hole_options},
                           {"What connects", foreground_options},
                           {"Reading", reading_options},
                           {"Running", running_options},
                           {0}},
    "  skerry clean organs.nii.gz -o cleaned.nii.gz --largest 1 --fill-holes\n"
    "  skerry clean masks/ -o cleaned/ --min-size 50 --fill-holes=200\n",
    run,
    .takes_files = true};
