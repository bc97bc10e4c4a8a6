// skerry label: counts, numbers and measures the components of images.
#include "commands/contacts.h"
#include "commands/no_data.h"
#include "commands/outlines.h"
#include "options/choosing.h"
#include "options/intensities.h"
#include "options/shared.h"
#include "pipeline/budget.h"
#include "pipeline/pipeline.h"
#include "pipeline/streaming.h"

#include <inttypes.h>

static bool measure_batch(const image_batch *call, skerry_measure_options options) {
    const settings *asked = call->asked;
    const job_image *first = *call->images;
    options.intensities = call->intensities;
    measurements *measured = create_measurements(call->inputs, &options);
    if (!measured) return false;
    const skerry_status status =
        skerry_measure(call->context, call->inputs, first->output.type ? call->outputs : NULL,
                       call->count, call->counts, &measured->table, &options);
    const bool done = !measured->out_of_memory && explain_status(status, asked, first);
    int64_t row = 0;
    for (size_t i = 0; done && i < call->count; row += call->counts[i++]) {
        job_image *image = call->images[i];
        release_measurements(image->measured); // from a try in a larger batch
        image->measured = measured;
        image->first_row = row;
        measured->users++;
    }
    release_measurements(measured);
    return done;
}

static bool label_batch(const image_batch *call) {
    skerry_measure_options options = call->options;
    // The library would fill no-data too. All images of a batch have some, or none has.
    if (options.label.fill_holes && (*call->images)->hidden) {
        for (size_t i = 0; i < call->count; i++)
            if (!fill_around_no_data(call, call->images[i])) return false;
        options.label.fill_holes = 0;
    }
    if (call->asked->stats || call->asked->instances || call->asked->outlines)
        return measure_batch(call, options);
    skerry_label_options plain = labelling_options(&options);
    // An overlay may be their only use.
    if (keeps_by_intensity(call->asked))
        plain.intensities = call->intensities;
    else
        plain.channel_names = NULL;
    const skerry_status status =
        skerry_label(call->context, call->inputs, call->outputs->type ? call->outputs : NULL,
                     call->count, call->counts, &plain);
    return explain_status(status, call->asked, *call->images);
}

static bool compute_batch(const image_batch *call) {
    return label_batch(call) && (!call->asked->contacts || find_contacts(call)) &&
           (!call->asked->outlines || find_outlines(call));
}

// The library counts and measures without a label image.
static skerry_type label_type(const job *self, skerry_type input) {
    (void)input;
    const bool for_contacts = self->asked->contacts && !self->asked->instances;
    const bool for_shapes = self->asked->outlines || self->asked->overlay;
    if (!self->file->output && !self->file->preview && !for_contacts && !for_shapes) return 0;
    if (self->asked->output_type) return self->asked->output_type;
    return self->file->output_format == FORMAT_PNG ? SKERRY_UINT16 : SKERRY_INT32;
}

static void print_count(const settings *asked, const job_image *image, FILE *stream) {
    fprintf(stream, "%" PRId64 " %s%s", image->count, asked->instances ? "instance" : "component",
            image->count == 1 ? "" : "s");
    if (asked->otsu) fprintf(stream, " at threshold %g", scalar_value(image->threshold));
}

// Holes are filled in a copy. With no slabs to fall back on, --memory must allow for any content.
static double scratch_bytes(const job *self, double pixels) {
    const settings *asked = self->asked;
    if (!needs_whole_image(asked)) return 0;
    size_t copy = 0;
    for (size_t i = 0; asked->labelling.fill_holes && i < self->source.count; i++)
        copy = MAX(copy, skerry_type_size(self->source.rasters[i].type));
    const int rest = asked->labelling.split ? SPLIT_BYTES : asked->memory ? LIBRARY_BYTES : 0;
    return pixels * ((double)(copy + rest) + row_bytes_a_pixel(asked));
}

static const struct image_operation labelling = {compute_batch, label_type, print_count,
                                                 .scratch_bytes = scratch_bytes};

static const option_row result_options[] = {
    {"label-type", "TYPE", "uint16, int32, uint32 or int64 (default int32; uint16 in PNG)",
     SETTING(output_type), &label_type_value, .needs = "--output"},
    {"preview", "PATH", "draw the components in colour: a PNG file, or a folder", SETTING(preview),
     &path_value},
    {"json", NULL, "print one JSON object for each image", SETTING(json)},
    {"memory", "SIZE",
     "stay within this much, such as 2GiB, by working in slabs; NPY and headerless files may then "
     "be of any size, if labels go to .npy or .raw",
     SETTING(memory), &size_value},
    {0}};

static const option_row split_options[] = {
    {"split", "[=PROMINENCE]",
     "cut touching objects apart at their necks; a larger PROMINENCE, in the spacing's unit, cuts "
     "fewer",
     SETTING(labelling), &split_value},
    {0}};

static const value_kind columns_value = {parse_text, "names of columns, as in perimeter,solidity"};

static const option_row measuring_options[] = {
    {"stats", "FILE.csv", "write one table of all components; - is standard output", SETTING(stats),
     &path_value},
    {"contacts", "FILE.csv",
     "write a table of the objects that share a face, with its area; - is standard output",
     SETTING(contacts), &path_value, .excludes = "--wrap"},
    {"moments", NULL, "add axis lengths and, in 2D, orientation and eccentricity", SETTING(moments),
     .needs = "--stats or --outlines"},
    {"columns", "NAME,...", "add these columns, such as perimeter,solidity or surface_area",
     SETTING(columns), &columns_value, .needs = "--stats or --outlines"},
    {"instances", NULL, "each value is one object, whether or not its pixels connect",
     SETTING(instances), .needs = "--stats or --contacts or --outlines or --overlay",
     .excludes = "--output or --preview or --split"},
    {0}};

static const char *spacing_use(const settings *asked) {
    const bool has_table = shows_columns(asked) || asked->contacts;
    const bool in_keep = keeps_by_spacing(asked);
    if (asked->labelling.prominence.kind && in_keep)
        return has_table ? "--split=, --keep and the table are" : "--split= and --keep are";
    if (in_keep) return has_table ? "--keep and the table are" : "--keep is";
    if (asked->labelling.prominence.kind)
        return has_table ? "--split= and the table are" : "--split= is";
    return has_table ? "is measured" : asked->labelling.split ? "is split by distances" : NULL;
}

static int run(int argc, char **argv) {
    settings asked = parse_settings(&labelling, argc, argv);
    asked.writes = HOLDS_LABELS;
    asked.spacing_use = spacing_use(&asked);
    if (asked.spacing_count && !asked.spacing_use && !asked.least_size.typed &&
        !(asked.overlay && asked.spacing_count == 3))
        usage_error("--spacing needs --stats or --split or --contacts, GeoJSON, a --keep or "
                    "--min-size that has a unit, or with three numbers --overlay");
    if (asked.instances && asked.labelling.connectivity && !asked.labelling.largest &&
        !uses_column(&asked, "euler_number"))
        usage_error("with --instances, --connectivity needs --largest or the column euler_number");
    asked.columns_need_whole_image = asked.columns && !slabs_have_columns(asked.columns);
    check_intensities_are_used(&asked);
    check_contact_options(&asked);
    check_outline_options(&asked);
    if (names_standard_output(asked.contacts) && (asked.json || names_standard_output(asked.stats)))
        usage_error("--contacts cannot share standard output with --json or --stats");
    if (asked.labelling.fill_holes && asked.labelling.no_background)
        usage_error("--fill-holes needs a background");
    if (asked.json && table_is_on_standard_output(&asked))
        usage_error("--json and --stats cannot both go to standard output");
    return run_image_command(asked);
}

const command label_command = {
    "label",
    "Find, count and measure the connected components of images",
    "INPUT... [OPTIONS]",
    "Numbers the connected components of each image or volume, and prints how many there "
    "are. " KINDS_OF_INPUT,
    (const option_group[]){{"Results", output_options},
                           {NULL, result_options},
                           {NULL, outline_options},
                           {"Objects, in the order of work", hole_options},
                           {NULL, split_options},
                           {NULL, filter_options},
                           {"Measuring", measuring_options},
                           {NULL, intensity_options},
                           {NULL, spacing_options},
                           {"What connects", foreground_options},
                           {NULL, connectivity_options},
                           {"Reading", reading_options},
                           {"Running", running_options},
                           {0}},
    "  skerry label mask.png -o labels.tif --preview colours.png\n"
    "  skerry label cells/ --threshold otsu --min-size 20 --intensity self --stats cells.csv\n"
    "  skerry label nuclei.png --fill-holes --split --stats nuclei.csv --preview colours.png\n"
    "  skerry label cells.tif --keep touches_border=false --columns solidity --stats cells.csv\n"
    "  skerry label fields.tif --outlines fields.geojson --overlay check.png\n"
    "  skerry label masks/ --outlines annotations.json --outline-format coco\n"
    "  skerry label stack.npy --memory 2GiB -o labels.npy --stats stack.csv\n"
    "  skerry label scan.tif --invert --connectivity 4\n"
    "  skerry label pcb_1280x720_8u.raw --background none --device cuda --json\n",
    run,
    .takes_files = true};
