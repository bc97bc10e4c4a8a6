// The options that the image commands share.
#include "options/shared.h"

#include <string.h>

#define DEFAULT_MAX_PIXELS ((int64_t)1 << 33)
#define LIBRARY_MAX_PIXELS ((int64_t)1 << 42)

const option_row output_options[] = {
    {"output", "PATH", "the file to write, or for several inputs a folder", SETTING(output),
     &path_value, .letter = 'o'},
    {"format", "EXT", "in a folder: npy, png, tif, nii, nii.gz or raw", SETTING(format),
     &format_value, .needs = "--output"},
    {"overwrite", NULL, "also replace files that Skerry did not write, or cannot know as its own",
     SETTING(overwrite),
     .needs = "--output or --preview or --stats or --contacts or --outlines or --overlay"},
    {0}};

const option_row hole_options[] = {{"fill-holes", "[=MAX]",
                                    "fill holes, or those of up to MAX pixels",
                                    SETTING(labelling.fill_holes), &hole_value},
                                   {0}};

const option_row spacing_options[] = {
    {"spacing", "[Z,]Y,X",
     "the size of a pixel, in place of a calibrated file's own; one number serves all axes, so 1 "
     "measures in pixels",
     ALL_SETTINGS, &spacing_value},
    {0}};

const option_row foreground_options[] = {
    {"threshold", "T|otsu", "foreground is what lies above T, or above Otsu's threshold",
     ALL_SETTINGS, &threshold_value},
    {"binary", NULL, "all values but the background count as one", SETTING(binary)},
    {"by-value", NULL, "equal values connect, also fractions (default for whole numbers)",
     SETTING(by_value), .excludes = "--binary or --threshold or --invert"},
    {"invert", NULL, "swap foreground and background", SETTING(labelling.invert)},
    {"background", "V|none",
     "the background's value (default 0), or a colour: white, black, #rrggbb or r,g,b",
     ALL_SETTINGS, &background_value},
    {"wrap", "AXES", "join opposite edges along these axes, such as 0,1", SETTING(labelling.wrap),
     &wrap_value},
    {0}};

const option_row connectivity_options[] = {
    {"connectivity", "N", "4 or 8 in 2D; 6, 18 or 26 in 3D (default: all neighbours)",
     SETTING(labelling.connectivity), &connectivity_value},
    {0}};

const option_row reading_options[] = {
    {"slices", NULL, "treat each page or slice as an image of its own", SETTING(slices),
     .excludes = "--ndim"},
    {"ndim", "N", "the last N axes make one image; earlier ones index a batch",
     SETTING(reading.image_axes), &axes_value},
    {"channel", "C", "a number from 0, or red, green, blue, alpha or index",
     SETTING(reading.channel), &channel_value},
    {"shape", "HxW|DxHxW", "the shape of a headerless file", SETTING(reading.raw), &shape_value},
    {"dtype", "TYPE", "its type, such as uint8, int16 or float32", SETTING(reading.raw.type),
     &type_value},
    {"files-from", "FILE", "more inputs, one a line; - is standard input", SETTING(file_list),
     &path_value},
    {"max-pixels", "N", "refuse larger files (default 8589934592)", SETTING(reading.max_pixels),
     &positive_value},
    {0}};

const option_row running_options[] = {
    {"device", "NAME", "auto (the CPU), cpu, cuda, cuda:1, or a list of them",
     SETTING(labelling.execution.device), &device_value},
    {"threads", "N", "CPU threads (default: all that this process may use)",
     SETTING(labelling.execution.threads), &thread_value},
    {"quiet", NULL, "print only errors and what was asked for", SETTING(quiet), .letter = 'q'},
    {0}};

settings parse_settings(const struct image_operation *operation, int argc, char **argv) {
    settings asked = {operation, .reading = {.channel_option = "--channel"},
                      .labelling.execution.device = "auto"};
    for (int i = 1; i + 2 < argc; i++) // before getopt reorders them
        if (!strcmp(argv[i], "-o") || !strcmp(argv[i], "--output"))
            asked.output_precedes_input = *argv[i + 2] != '-';
    const int first = parse_options(argc, argv, &asked);
    asked.arguments = argv + first;
    asked.argument_count = argc - first;
    if (!asked.argument_count && !asked.file_list) usage_error("name at least one file or folder");
    if (asked.binary) asked.labelling.mode = SKERRY_MODE_BINARY;
    if (asked.by_value) asked.labelling.mode = SKERRY_MODE_BY_VALUE;
    if (asked.slices) asked.reading.image_axes = 2;
    // A budget guards against huge headers by itself.
    if (!asked.reading.max_pixels)
        asked.reading.max_pixels = asked.memory ? LIBRARY_MAX_PIXELS : DEFAULT_MAX_PIXELS;

    // Starting CUDA and copying to it take longer than labelling a file on the CPU does.
    const char **device = &asked.labelling.execution.device;
    if (!strcmp(*device, "auto")) *device = "cpu";
    asked.on_gpu = strcmp(*device, "cpu") != 0;
    return asked;
}

void require_output(const settings *asked) {
    if (!asked->output)
        usage_error("%s needs -o, a file or folder to write to", running_command->name);
}
