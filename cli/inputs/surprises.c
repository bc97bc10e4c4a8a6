// Notes on files whose objects or background may not be those that the user expects.
#include "formats/colours.h"
#include "formats/photograph.h"
#include "formats/stored.h"
#include "inputs/interpret.h"

#include <inttypes.h>
#include <math.h>

enum {
    SAMPLES = 1024,
    FIRST_SAMPLES = 128,
    FEWEST_SAMPLES = 64,
    MOST_VALUES = 16,
    MOST_PHASES = 7
};

// What pixels spread evenly over the image look like. Hidden ones are left out.
typedef struct {
    int samples, foreground;
    int value_count; // of the foreground, up to MOST_VALUES
    double values[MOST_VALUES];
    int counts[MOST_VALUES];
    int commonest; // an index into those
} survey;

static void count_value(survey *seen, double value) {
    int i = 0;
    while (i < seen->value_count && seen->values[i] != value) i++;
    if (i == MOST_VALUES) return;
    if (i == seen->value_count) seen->values[seen->value_count++] = value;
    if (++seen->counts[i] > seen->counts[seen->commonest]) seen->commonest = i;
}

static survey take_survey(const raster *image, bool thresholded, double threshold) {
    survey seen = {0};
    const int64_t pixels = raster_pixels(image);
    for (int i = 0; pixels >= FEWEST_SAMPLES && i < SAMPLES; i++) {
        if (i == FIRST_SAMPLES && 3 * seen.foreground < seen.samples) break; // as in most masks
        // Multiples of the golden ratio spread evenly, and resonate with no row length.
        const double share = (uint32_t)(i * 0x9e3779b9u) * 0x1p-32;
        const int64_t at = (int64_t)(share * (double)pixels);
        double value;
        uint64_t element;
        if (image->hidden && image->hidden[at]) continue;
        if (!read_elements(image, at, 1, &element)) break;
        load_doubles(&value, &element, image->type, 0, 1);
        seen.samples++;
        if (thresholded ? !(value > threshold) : value == 0 || isnan(value)) continue;
        seen.foreground++;
        count_value(&seen, thresholded ? 1 : value);
    }
    return seen;
}

static bool note_palette(picture *source, const raster *image, const settings *asked) {
    const palette_entry *first = image->display.palette;
    if (!first || asked->reading.channel.kind || image->display.is_lookup_table ||
        !(first->rgb[0] | first->rgb[1] | first->rgb[2]) || !first->alpha)
        return false;
    if (image->model == MODEL_PALETTE_LEVELS)
        add_note(source, NOTE_GREY_PALETTE,
                 "its palette's first entry is not black, and black is the background; "
                 "--channel index makes the first entry the background");
    else if (!has_threshold(asked))
        add_note(source, NOTE_COLOUR_PALETTE,
                 "its palette's first entry is the background, though it is not black; "
                 "--background names another index or colour, or none");
    return true;
}

static void note_commonest_colour(picture *source, const raster *image, double value) {
    const size_t size = skerry_type_size(image->type);
    uint64_t colour = 0;
    for (int c = 0; c < 3; c++)
        colour = colour << 8 | packed_channel((uint64_t)value, size, c) >> (2 * size - 8);
    add_note(source, NOTE_BACKGROUND,
             "only black is background, so its commonest colour is labelled; --background "
             "'#%06" PRIx64 "' makes that the background",
             colour);
}

static void note_background(picture *source, const raster *image, const survey *seen) {
    const int background = seen->samples - seen->foreground;
    const int most = seen->counts[seen->commonest];
    const double commonest = seen->values[seen->commonest];
    if (image->model == MODEL_PACKED_RGB && most > background)
        note_commonest_colour(source, image, commonest);
    else if (seen->value_count == 1)
        add_note(source, NOTE_MOSTLY_WHITE,
                 "it is mostly white, and white is the foreground; --invert labels the dark parts, "
                 "and --background none labels both");
    else if (seen->value_count <= MOST_PHASES || 2 * most > seen->samples)
        add_note(source, NOTE_BACKGROUND,
                 "0 is the background, and covers only about %.0f%% of it; --background none "
                 "labels every value, and --background %.17g leaves out the commonest other one",
                 100.0 * background / seen->samples, commonest);
}

void note_surprises(picture *source, const raster *image, const settings *asked, double threshold) {
    const skerry_label_options *options = &asked->labelling;
    if (options->invert || options->no_background || options->background.kind ||
        image->has_background || note_palette(source, image, asked))
        return;
    if (image->display.min_is_white)
        return add_note(source, NOTE_MIN_IS_WHITE,
                        "it is stored min-is-white, and what shows as %s is the foreground; "
                        "--invert swaps that",
                        image->type == SKERRY_BOOL ? "white" : "dark");
    const survey seen = take_survey(image, has_threshold(asked), threshold);
    if (seen.value_count == MOST_VALUES && !options->mode && looks_like_gradient(image))
        return add_note(source, NOTE_PHOTOGRAPH,
                        "it looks like a smooth gradient, and each of its shades is labelled; "
                        "--threshold T or otsu finds objects, and --by-value says they are labels");
    const bool hides_background = image->hidden && seen.foreground == seen.samples;
    if (2 * seen.foreground <= seen.samples || hides_background) return;
    if (has_threshold(asked))
        add_note(source, NOTE_MOSTLY_WHITE,
                 "it is mostly white, and white is the foreground; --invert labels the dark parts");
    else
        note_background(source, image, &seen);
}
