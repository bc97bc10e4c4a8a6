// How the samples of a file become the array that is labelled or measured.
#include "formats/meaning.h"

#include "formats/colours.h"
#include "formats/hidden.h"
#include "formats/photograph.h"
#include "formats/scaling.h"
#include "formats/stored.h"

#include <math.h>

#define SAY_WHAT_IS_MEANT                                                                          \
    "--threshold T or otsu finds its objects, and --binary or --by-value takes the values as "     \
    "they are"

static bool choose_axes(raster *image, int image_axes) {
    if (image_axes > image->ndim)
        return FAIL("it has only %d ax%cs, and %s asks for %d", image->ndim,
                    image->ndim == 1 ? 'i' : 'e', image_axes == 2 ? "--slices or --ndim" : "--ndim",
                    image_axes);
    if (image_axes) image->image_axes = image_axes;
    return image->image_axes ||
           FAIL("it has %d axes; --slices labels the last two as images, and --ndim 3 the last "
                "three as volumes",
                image->ndim);
}

// A reader that has chosen among pages leaves no choice to make among samples.
static read_options remaining_choice(const raster *image, const read_options *options) {
    read_options remaining = *options;
    if (image->channel_chosen) remaining.channel = (channel_choice){0};
    return remaining;
}

// ---- Hidden pixels ----

static bool find_no_data_in_choice(raster *image, channel_choice choice) {
    const bool one_sample = (choice.kind == CHANNEL_NUMBER || choice.kind == CHANNEL_COLOUR) &&
                            choice.number < image->samples && image->model != MODEL_PALETTE;
    return find_no_data(image, one_sample ? choice.number : -1);
}

// Whether hidden pixels stay background when they get the background's value.
static bool background_is_a_value(const mask_options *asked) {
    return !asked->thresholded && !asked->inverted && asked->background != BACKGROUND_NONE;
}

// Masks often call their background no-data, so that a viewer leaves it clear. Such a file has no
// other holes to fill, and its no-data is plain background.
static bool no_data_is_background(const raster *image, const mask_options *asked) {
    return background_is_a_value(asked) && asked->background != BACKGROUND_COLOUR &&
           image->no_data == asked->background_value && !image->scale.curve &&
           (image->no_data == 0 || image->samples == 1);
}

static bool find_hidden_pixels(raster *image, channel_choice choice, const mask_options *asked) {
    image->hides_no_data = image->has_no_data && !no_data_is_background(image, asked);
    return choice.kind == CHANNEL_ALPHA ||
           (find_transparent_pixels(image) &&
            (!image->hides_no_data || find_no_data_in_choice(image, choice)));
}

// Black that is drawn on transparency is as much an object as any colour, so the background needs
// another value.
static void choose_backdrop(picture *source, raster *image) {
    bool any;
    const double spare = zeros_are_shapes(image, &any) ? spare_value(image) : 0;
    const char *zero = image->model == MODEL_PALETTE ? "its palette's first entry" : "black";
    image->has_background = image->lies_on_transparency = spare > 0;
    image->background = spare;
    if (spare > 0)
        add_note(source, NOTE_TRANSPARENCY,
                 "what is transparent is the background, and %s is labelled; --background 0 "
                 "leaves that out too",
                 zero);
    else if (any)
        add_note(source, NOTE_TRANSPARENCY,
                 "%s is background, as well as what is transparent; --background none labels it",
                 zero);
}

// NaN is background under every option.
static bool hide_pixels(picture *source, raster *image, const mask_options *asked) {
    if (!image->hidden) return true;
    if (!background_is_a_value(asked)) return fill_hidden_pixels(image, NAN);
    if (asked->background == BACKGROUND_DEFAULT) choose_backdrop(source, image);
    return fill_hidden_pixels(image,
                              image->has_background ? image->background : asked->background_value);
}

// ---- Values that need the user's word ----

static bool all_values_are_whole(const raster *image) {
    for (raster_pieces piece = {image, 0, raster_pixels(image)}; next_piece(&piece);)
        for (double_blocks block = {piece.data, image->type, piece.count}; next_doubles(&block);)
            for (int64_t i = 0; i < block.count; i++)
                if (block.values[i] > floor(block.values[i])) return false;
    return true;
}

static bool check_values(picture *source, const raster *image, const mask_options *asked) {
    if (asked->thresholded || asked->mode) return true;
    if (image->lossy_codec && !asked->background)
        return FAIL("%s needs --threshold (a number or otsu), because compression noise breaks up "
                    "equal values",
                    image->lossy_codec);
    if (type_kind(image->type) == 'f' && !image->was_integer && !asked->inverted &&
        !all_values_are_whole(image))
        return FAIL("its values are not whole numbers; choose --threshold T for a probability map, "
                    "--binary for all that is not 0, or --by-value");
    if (!looks_like_photograph(image)) return true;
    if (!asked->background)
        return FAIL("it has soft edges or grain, as a photograph does, which break up equal "
                    "values; " SAY_WHAT_IS_MEANT);
    if (!asked->inverted)
        add_note(source, NOTE_PHOTOGRAPH,
                 "it looks like a photograph, and is labelled by equal values; --threshold T or "
                 "otsu finds its objects");
    return true;
}

// ---- Whole pictures ----

// An image whose channels happen to be equal must not become grey if the background is not.
static bool names_a_colour(const raster *image, const mask_options *asked) {
    const uint8_t *rgb = asked->background_colour;
    return asked->background == BACKGROUND_COLOUR
               ? rgb[0] != rgb[1] || rgb[1] != rgb[2]
               : asked->background_value > type_ceiling(image->type);
}

// Asks for what the conversions take beyond the samples, which are freed once they are reduced.
static bool claim_conversions(const raster *image, const read_options *reading, bool hides_as_nan) {
    const double size = (double)skerry_type_size(image->type);
    const bool may_hide = image->alpha_sample || image->has_key || image->has_no_data ||
                          image->hidden || transparent_entry(&image->display) >= 0;
    const double reduced = image->model == MODEL_RGB       ? fmin(4 * size, sizeof(double))
                           : image->model == MODEL_PALETTE ? sizeof(uint16_t)
                           : image->samples > 1            ? size
                                                           : 0;
    const double floats = !may_hide || !hides_as_nan ? 0 : fmax(size, reduced) > 2 ? 8 : 4;
    const double freed = reduced > 0 ? size * image->samples : 0;
    const double bytes = may_hide + reduced + fmax(floats - freed, 0);
    return bytes == 0 || reading->claim(reading->owner, 0, bytes * (double)raster_pixels(image));
}

static bool interpret_raster(picture *source, raster *image, const read_options *reading,
                             const mask_options *asked) {
    const colour_use use = asked->thresholded             ? USE_BRIGHTNESS
                           : names_a_colour(image, asked) ? USE_COLOURS
                                                          : USE_CLASSES;
    const bool had_colours = image->model != MODEL_GREY;
    if (!choose_axes(image, reading->image_axes) ||
        !claim_conversions(image, reading, !background_is_a_value(asked)) ||
        !find_hidden_pixels(image, reading->channel, asked) ||
        !reduce_colours(source, image, reading, use) ||
        !apply_scale_to_mask(image, reading, !asked->thresholded))
        return false;
    image->has_background = asked->background == BACKGROUND_COLOUR;
    return (!image->has_background ||
            value_of_colour(image, had_colours ? reading->channel : (channel_choice){0},
                            asked->background_colour, &image->background)) &&
           hide_pixels(source, image, asked) && check_values(source, image, asked);
}

bool interpret_mask(picture *source, const read_options *reading, const mask_options *asked) {
    for (raster *image = source->rasters; image < source->rasters + source->count; image++) {
        const read_options remaining = remaining_choice(image, reading);
        if (!interpret_raster(source, image, &remaining, asked)) return false;
    }
    return true;
}

bool interpret_intensities(picture *source, const read_options *reading) {
    for (raster *image = source->rasters; image < source->rasters + source->count; image++) {
        const read_options remaining = remaining_choice(image, reading);
        if (!claim_conversions(image, reading, image->has_no_data || image->hidden) ||
            (image->has_no_data && !find_no_data_in_choice(image, remaining.channel)) ||
            !reduce_colours(source, image, &remaining, USE_INTENSITIES) ||
            !apply_scale(image, reading) || (image->hidden && !fill_hidden_pixels(image, NAN)))
            return false;
    }
    return true;
}
