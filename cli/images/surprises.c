// Notes on files whose components may not be the ones that the user expects.
#include "formats/stored.h"
#include "images/interpret.h"

#include <math.h>

enum { SAMPLES = 1024, FEWEST_PAIRS = 64, FEWEST_PHOTOGRAPH_LEVELS = 12 };

// What pixels spread evenly over the image, and their right-hand neighbours, look like.
typedef struct {
    int samples, foreground;
    int pairs, unequal_pairs; // of foreground pixels
    int votes;                // for `common`, which is the majority's value if there is one
    double common;
    uint64_t levels; // bit n is set by a foreground value that is n modulo 61
} survey;

static survey take_survey(const raster *image, double threshold) {
    survey seen = {0};
    const int64_t pixels = raster_pixels(image);
    for (int i = 0; pixels >= FEWEST_PAIRS && i < SAMPLES && i + 1 < pixels; i++) {
        // Multiples of the golden ratio spread evenly, and resonate with no row length.
        const double share = (uint32_t)(i * 0x9e3779b9u) * 0x1p-32;
        const int64_t at = pixels <= SAMPLES ? i : (int64_t)(share * (double)(pixels - 1));
        double pair[2];
        uint64_t elements[2];
        if (!read_elements(image, at, 2, elements)) break;
        load_doubles(pair, elements, image->type, 0, 2);
        seen.samples++;
        if (!(pair[0] > threshold)) continue;
        seen.foreground++;
        if (fabs(pair[0]) < 0x1p64) seen.levels |= (uint64_t)1 << (uint64_t)fabs(pair[0]) % 61;
        if (!seen.votes) seen.common = pair[0];
        seen.votes += pair[0] == seen.common ? 1 : -1;
        seen.pairs += pair[1] > threshold;
        seen.unequal_pairs += pair[1] > threshold && pair[1] != pair[0];
    }
    return seen;
}

static bool note_palette(picture *source, const raster *image, const settings *asked) {
    const uint16_t *first = image->palette ? image->palette->rgb : NULL;
    if (!first || asked->reading.channel.kind) return false;
    if (image->model == MODEL_GREY && has_threshold(asked))
        add_note(source, NOTE_COLOUR_PALETTE,
                 "the threshold applies to the brightness of its palette's colours; "
                 "--channel index applies it to the stored numbers");
    else if (!(first[0] | first[1] | first[2]) || !image->palette->alpha)
        return false;
    else if (image->model == MODEL_PALETTE)
        add_note(source, NOTE_COLOUR_PALETTE,
                 "its palette's first entry is the background, though it is not black; "
                 "--background names another index, or none");
    else
        add_note(source, NOTE_GREY_PALETTE,
                 "its palette's first entry is not black, and black is the background; "
                 "--channel index makes the first entry the background");
    return true;
}

void note_surprises(picture *source, const raster *image, const settings *asked, double threshold) {
    const skerry_label_options *options = &asked->labelling;
    const bool polarity_chosen =
        options->invert || options->no_background || options->background.kind;
    const survey seen = take_survey(image, threshold);
    const int levels = __builtin_popcountll(seen.levels);
    if (is_by_value(asked) && !options->mode && seen.pairs >= FEWEST_PAIRS &&
        3 * seen.unequal_pairs > seen.pairs && levels >= FEWEST_PHOTOGRAPH_LEVELS)
        return add_note(source, NOTE_PHOTOGRAPH,
                        "it looks like a photograph, and is labelled by equal values; "
                        "--threshold T or otsu finds its objects");
    if (polarity_chosen || note_palette(source, image, asked)) return;
    const bool white_colour = image->model == MODEL_PACKED_RGB && seen.common == 0xffffff;
    if (image->min_is_white)
        add_note(source, NOTE_MIN_IS_WHITE,
                 "it is stored min-is-white, and what shows as %s is the foreground; "
                 "--invert swaps that",
                 image->type == SKERRY_BOOL ? "white" : "dark");
    else if (white_colour && 2 * seen.votes > seen.samples)
        add_note(source, NOTE_MOSTLY_WHITE,
                 "it is mostly white, and only black is background; "
                 "--background 0xffffff makes white the background");
    else if (2 * seen.foreground > seen.samples && (has_threshold(asked) || levels == 1))
        add_note(source, NOTE_MOSTLY_WHITE,
                 "it is mostly white, and white is the foreground; --invert labels the dark parts");
}
