// The options of the image commands.
#include "images/settings.h"

#include "images/values.h"
#include "sizes.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_MAX_PIXELS ((int64_t)1 << 33)
#define LIBRARY_MAX_PIXELS ((int64_t)1 << 42)
#define CHANNEL_WORDS "a number from 0, or red, green, blue, alpha or index"

enum {
    OPTION_OUTPUT = 'o',
    OPTION_QUIET = 'q',
    OPTION_BACKGROUND = 256,
    OPTION_BINARY,
    OPTION_BY_VALUE,
    OPTION_CHANNEL,
    OPTION_CONNECTIVITY,
    OPTION_DEVICE,
    OPTION_DTYPE,
    OPTION_FILES_FROM,
    OPTION_FILL_HOLES,
    OPTION_FORMAT,
    OPTION_INTENSITY,
    OPTION_INTENSITY_CHANNEL,
    OPTION_INVERT,
    OPTION_JSON,
    OPTION_LABEL_TYPE,
    OPTION_LARGEST,
    OPTION_MAX_PIXELS,
    OPTION_MEMORY,
    OPTION_MIN_SIZE,
    OPTION_MOMENTS,
    OPTION_NDIM,
    OPTION_PREVIEW,
    OPTION_SHAPE,
    OPTION_SLICES,
    OPTION_SPACING,
    OPTION_STATS,
    OPTION_THREADS,
    OPTION_THRESHOLD,
    OPTION_WRAP,
};

// clang-format off
#define FLAG(name, code) {name, no_argument, NULL, code}
#define VALUE(name, code) {name, required_argument, NULL, code}
#define SHARED_OPTIONS                                                                             \
    VALUE("background", OPTION_BACKGROUND),                                                        \
    FLAG("binary", OPTION_BINARY),                                                                 \
    FLAG("by-value", OPTION_BY_VALUE),                                                             \
    VALUE("channel", OPTION_CHANNEL),                                                              \
    VALUE("connectivity", OPTION_CONNECTIVITY),                                                    \
    VALUE("device", OPTION_DEVICE),                                                                \
    VALUE("dtype", OPTION_DTYPE),                                                                  \
    VALUE("files-from", OPTION_FILES_FROM),                                                        \
    VALUE("format", OPTION_FORMAT),                                                                \
    FLAG("invert", OPTION_INVERT),                                                                 \
    VALUE("largest", OPTION_LARGEST),                                                              \
    VALUE("max-pixels", OPTION_MAX_PIXELS),                                                        \
    VALUE("min-size", OPTION_MIN_SIZE),                                                            \
    VALUE("ndim", OPTION_NDIM),                                                                    \
    VALUE("output", OPTION_OUTPUT),                                                                \
    FLAG("quiet", OPTION_QUIET),                                                                   \
    VALUE("shape", OPTION_SHAPE),                                                                  \
    FLAG("slices", OPTION_SLICES),                                                                 \
    VALUE("threads", OPTION_THREADS),                                                              \
    VALUE("threshold", OPTION_THRESHOLD),                                                          \
    VALUE("wrap", OPTION_WRAP)

const struct option label_options[] = {
    SHARED_OPTIONS,
    VALUE("intensity", OPTION_INTENSITY),
    VALUE("intensity-channel", OPTION_INTENSITY_CHANNEL),
    FLAG("json", OPTION_JSON),
    VALUE("label-type", OPTION_LABEL_TYPE),
    VALUE("memory", OPTION_MEMORY),
    FLAG("moments", OPTION_MOMENTS),
    VALUE("preview", OPTION_PREVIEW),
    VALUE("spacing", OPTION_SPACING),
    VALUE("stats", OPTION_STATS),
    {0},
};

const struct option clean_options[] = {
    SHARED_OPTIONS,
    {"fill-holes", optional_argument, NULL, OPTION_FILL_HOLES},
    {0},
};
// clang-format on

static const char *unless(bool valid, const char *expected) { return valid ? NULL : expected; }

static const char *take_path(const char *text, const char **path) {
    *path = text;
    return unless(*text, "a path");
}

// Gives NULL, or what the option takes instead of `text`.
static const char *apply_option(settings *asked, int option, const char *text) {
    skerry_label_options *labelling = &asked->labelling;
    read_options *reading = &asked->reading;
    switch (option) {
    case OPTION_BACKGROUND:
        labelling->no_background = !strcasecmp(text, "none");
        return unless(labelling->no_background || parse_colour(text, &asked->background_colour) ||
                          parse_scalar(text, &labelling->background),
                      "a number, none, or a colour such as white, #ff8000 or 255,128,0");
    case OPTION_THRESHOLD:
        labelling->threshold = (skerry_scalar){0};
        asked->otsu = !strcasecmp(text, "otsu");
        return unless(asked->otsu || parse_scalar(text, &labelling->threshold), "a number or otsu");
    case OPTION_CHANNEL: return unless(parse_channel(text, &reading->channel), CHANNEL_WORDS);
    case OPTION_CONNECTIVITY:
        return unless(parse_connectivity(text, &labelling->connectivity),
                      "4 or 8 in 2D, 6, 18 or 26 in 3D, or 1, 2 or 3");
    case OPTION_DTYPE:
        reading->raw.type = parse_type(text);
        return unless(reading->raw.type, "a type such as uint8, int16 or float32");
    case OPTION_FORMAT:
        return unless(parse_format(text, &asked->format), "npy, png, tif, nii, nii.gz or raw");
    case OPTION_LABEL_TYPE:
        return unless(parse_label_type(text, &asked->label_type), "uint16, int32, uint32 or int64");
    case OPTION_MAX_PIXELS:
        return unless(parse_count(text, 1, INT64_MAX, &reading->max_pixels), "a positive number");
    case OPTION_MEMORY: return unless(parse_size(text, &asked->memory), "a size such as 2GiB");
    case OPTION_NDIM:
        return unless(parse_small_count(text, 1, 3, &reading->image_axes), "1, 2 or 3");
    case OPTION_SHAPE: return unless(parse_raw_shape(text, &reading->raw), "HxW or DxHxW");
    case OPTION_THREADS:
        return unless(parse_small_count(text, 1, INT32_MAX, &labelling->execution.threads),
                      "a positive number");
    case OPTION_FILL_HOLES:
        asked->fill_holes = INT64_MAX;
        return unless(!text || parse_count(text, 0, INT64_MAX, &asked->fill_holes),
                      "a number of pixels");
    case OPTION_INTENSITY_CHANNEL:
        return unless(parse_channel(text, &asked->intensity_channel), CHANNEL_WORDS);
    case OPTION_LARGEST:
        return unless(parse_count(text, 1, INT64_MAX, &labelling->largest), "a positive number");
    case OPTION_MIN_SIZE:
        return unless(parse_count(text, 0, INT64_MAX, &labelling->min_size), "a number of pixels");
    case OPTION_SPACING:
        return unless(parse_spacing(text, asked),
                      "one positive number, or one for each axis, as in 2,0.5,0.5");
    case OPTION_WRAP:
        return unless(parse_wrap(text, &labelling->wrap), "axes from 0 to 2, as in 0,1");
    case OPTION_INTENSITY: return take_path(text, &asked->intensity);
    case OPTION_STATS: return take_path(text, &asked->stats);
    case OPTION_FILES_FROM: return take_path(text, &asked->file_list);
    case OPTION_OUTPUT: return take_path(text, &asked->output);
    case OPTION_PREVIEW: return take_path(text, &asked->preview);
    case OPTION_DEVICE: labelling->execution.device = text; break;
    case OPTION_BINARY: labelling->mode = SKERRY_MODE_BINARY; break;
    case OPTION_BY_VALUE: labelling->mode = SKERRY_MODE_BY_VALUE; break;
    case OPTION_INVERT: labelling->invert = true; break;
    case OPTION_JSON: asked->json = true; break;
    case OPTION_MOMENTS: asked->moments = true; break;
    case OPTION_QUIET: asked->quiet = true; break;
    case OPTION_SLICES: reading->image_axes = 2; break;
    }
    return NULL;
}

// Gives NULL, or what is wrong with the combination.
static const char *find_conflict(const settings *asked) {
    if (!asked->argument_count && !asked->file_list) return "name at least one file or folder";
    if (asked->cleaning && !asked->output) return "clean needs -o, a file or folder to write to";
    if (asked->format && !asked->output) return "--format needs -o";
    if (!asked->stats && (asked->intensity || asked->moments || asked->spacing_count))
        return "--intensity, --moments and --spacing shape the table, so they need --stats";
    if (asked->intensity_channel.kind && !asked->intensity)
        return "--intensity-channel needs --intensity";
    if (asked->json && table_is_on_standard_output(asked))
        return "--json and --stats cannot both go to standard output";
    if (asked->cleaning && asked->labelling.no_background) return "clean needs a background";
    return NULL;
}

static bool is_stray_number(const char *word) {
    skerry_scalar number;
    return parse_scalar(word, &number) && access(word, F_OK) != 0;
}

settings parse_settings(const command *self, int argc, char **argv) {
    settings asked = {self, .cleaning = self->options == clean_options,
                      .reading = {.channel_option = "--channel"},
                      .labelling.execution.device = "auto"};
    for (int option; (option = next_option(self, argc, argv, "o:q")) != -1;) {
        // getopt would take the 50 of "--fill-holes 50" for an input, and all holes would be
        // filled.
        if (option == OPTION_FILL_HOLES && !optarg && optind < argc &&
            is_stray_number(argv[optind]))
            optarg = argv[optind++];
        const char *expected = apply_option(&asked, option, optarg);
        if (!expected) continue;
        const struct option *entry = self->options;
        while (entry->val != option) entry++;
        exit(usage_error(self, "--%s takes %s, not '%s'", entry->name, expected, optarg));
    }
    // A budget guards against huge headers by itself.
    if (!asked.reading.max_pixels)
        asked.reading.max_pixels = asked.memory ? LIBRARY_MAX_PIXELS : DEFAULT_MAX_PIXELS;
    asked.arguments = argv + optind;
    asked.argument_count = argc - optind;
    const char *conflict = find_conflict(&asked);
    if (conflict) exit(usage_error(self, "%s", conflict));

    // Starting CUDA and copying to it take longer than labelling a file on the CPU does.
    const char **device = &asked.labelling.execution.device;
    if (!strcmp(*device, "auto")) *device = "cpu";
    asked.on_gpu = strcmp(*device, "cpu") != 0;
    return asked;
}

bool table_is_on_standard_output(const settings *asked) {
    return asked->stats && (!strcmp(asked->stats, "-") || !strcmp(asked->stats, "/dev/stdout"));
}

bool has_threshold(const settings *asked) { return asked->otsu || asked->labelling.threshold.kind; }

bool is_by_value(const settings *asked) {
    return !has_threshold(asked) && !asked->labelling.invert &&
           asked->labelling.mode != SKERRY_MODE_BINARY;
}

double scalar_value(skerry_scalar scalar) {
    switch (scalar.kind) {
    case SKERRY_SCALAR_UNSET: return 0;
    case SKERRY_SCALAR_INT: return (double)scalar.as_int;
    case SKERRY_SCALAR_UINT: return (double)scalar.as_uint;
    default: return scalar.as_real;
    }
}
