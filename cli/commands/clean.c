// skerry clean: drops small components and fills holes.
#include "commands/changes.h"
#include "commands/no_data.h"
#include "options/choosing.h"
#include "options/intensities.h"
#include "options/shared.h"
#include "pipeline/budget.h"
#include "pipeline/pipeline.h"

#include <inttypes.h>

static bool clean_batch(const image_batch *call) {
    const settings *asked = call->asked;
    skerry_clean_options options = {labelling_options(&call->options), asked->labelling.fill_holes,
                                    asked->joint};
    options.label.intensities = call->intensities;
    options.label.fill_holes = 0;
    bool done = explain_status(
        skerry_clean(call->context, call->inputs, call->outputs, call->count, &options), asked,
        *call->images);
    for (size_t i = 0; done && options.fill_holes && i < call->count; i++)
        undo_on_no_data(asked, call->images[i]);
    for (size_t i = 0; done && !asked->quiet && i < call->count; i++)
        done =
            compare_cleaned(call->context, asked, call->images[i], options.label.execution.threads);
    return done;
}

static void print_changes(const settings *asked, const job_image *image, FILE *stream) {
    const image_changes *changes = &image->changes;
    fprintf(stream, "removed %" PRId64 " pixel%s and filled %" PRId64, changes->removed,
            changes->removed == 1 ? "" : "s", changes->filled);
    for (int i = 0; i < changes->heavy_losses && i < MOST_NAMED_LOSSES; i++) {
        fputs(i ? ", " : "; ", stream);
        if (is_by_value(asked))
            fprintf(stream, "class %.15g", changes->worst[i].value);
        else
            fputs("the foreground", stream);
        fprintf(stream, " lost %.3g%%", 100 * changes->worst[i].share);
    }
    if (changes->too_many_classes)
        fputs("; more classes lost pixels than can be named", stream);
    else if (changes->heavy_losses > MOST_NAMED_LOSSES)
        fprintf(stream, ", and %d more lost over 10%%", changes->heavy_losses - MOST_NAMED_LOSSES);
}

static double scratch_bytes(const job *self, double pixels) {
    return pixels * row_bytes_a_pixel(self->asked);
}

static const struct image_operation cleaning = {clean_batch, type_like_input, print_changes,
                                                .describes_on_stderr = true,
                                                .scratch_bytes = scratch_bytes};

static const option_row joint_options[] = {
    {"joint", NULL, "for the filters, the classes connect as one; each keeps its own value",
     SETTING(joint), .needs = "--min-size or --keep or --largest",
     .excludes = "--binary or --threshold or --invert"},
    {0}};

static int run(int argc, char **argv) {
    settings asked = parse_settings(&cleaning, argc, argv);
    require_output(&asked);
    check_intensities_are_used(&asked);
    if (keeps_by_spacing(&asked)) asked.spacing_use = "--keep is";
    if (asked.spacing_count && !asked.spacing_use && !asked.least_size.typed)
        usage_error("--spacing needs a --keep or --min-size that has a unit");
    if (asked.labelling.no_background) usage_error("clean needs a background");
    if (asked.labelling.connectivity && !has_filter(&asked))
        usage_error(
            "--connectivity needs --min-size, --keep or --largest; holes always connect by faces");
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
                           {NULL, joint_options},
                           {NULL, hole_options},
                           {"Measuring, for the filters", intensity_options},
                           {NULL, spacing_options},
                           {"What connects", foreground_options},
                           {NULL, connectivity_options},
                           {"Reading", reading_options},
                           {"Running", running_options},
                           {0}},
    "  skerry clean organs.nii.gz -o cleaned.nii.gz --largest 1 --fill-holes\n"
    "  skerry clean organs.nii.gz -o cleaned.nii.gz --min-size 2mL --values 2,5 --joint\n"
    "  skerry clean masks/ -o cleaned/ --min-size 50 --fill-holes=200\n",
    run,
    .takes_files = true};
