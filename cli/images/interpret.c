// How a file becomes the array that is labelled.
#include "images/interpret.h"

#include "formats/stored.h"
#include "images/colours.h"

#include <math.h>
#include <stdlib.h>

// NaN is background under every option, also under --invert and --background none.
static bool hide_as_nan(raster *image, const uint8_t *hidden) {
    const int64_t pixels = raster_pixels(image);
    const bool narrow = skerry_type_size(image->type) <= 2 || image->type == SKERRY_FLOAT32;
    void *to = allocate(pixels, narrow ? sizeof(float) : sizeof(double));
    if (!to) return false;
    for (double_blocks block = {image->data, image->type, pixels}; next_doubles(&block);) {
        for (int64_t i = 0, at = block.first; i < block.count; i++, at++) {
            const double value = hidden[at] ? NAN : block.values[i];
            if (narrow)
                ((float *)to)[at] = (float)value;
            else
                ((double *)to)[at] = value;
        }
    }
    replace_data(image, to, narrow ? SKERRY_FLOAT32 : SKERRY_FLOAT64);
    image->model = MODEL_GREY;
    return true;
}

static bool hide_pixels(picture *source, raster *image, const uint8_t *hidden,
                        const settings *asked) {
    const skerry_label_options *options = &asked->labelling;
    const double background = scalar_value(options->background);
    const bool representable =
        background == 0 ||
        (type_kind(image->type) == 'u' && background == floor(background) && background > 0 &&
         background <= fmin(type_ceiling(image->type), 0x1p53));
    if (has_threshold(asked) || options->invert || options->no_background || !representable ||
        image->borrowed)
        return hide_as_nan(image, hidden);

    const size_t size = skerry_type_size(image->type);
    bool any_foreground = false, any_visible = false;
    for (int64_t i = 0, pixels = raster_pixels(image); i < pixels; i++) {
        if (hidden[i]) set_bits_at(image->data, size, i, (uint64_t)background);
        any_foreground |= bits_at(image->data, size, i) != (uint64_t)background;
        any_visible |= !hidden[i];
    }
    if (any_visible && !any_foreground)
        add_note(source, NOTE_HIDDEN_BY_ALPHA,
                 "all that is not transparent has the background's value; --invert labels it");
    return true;
}

static bool all_values_are_whole(const raster *image) {
    for (raster_pieces piece = {image, 0, raster_pixels(image)}; next_piece(&piece);)
        for (double_blocks block = {piece.data, image->type, piece.count}; next_doubles(&block);)
            for (int64_t i = 0; i < block.count; i++)
                if (block.values[i] > floor(block.values[i])) return false;
    return true;
}

static bool check_values(const raster *image, const settings *asked) {
    const skerry_label_options *options = &asked->labelling;
    const double ceiling = image->ceiling > 0 ? image->ceiling : type_ceiling(image->type);
    if (options->threshold.kind && scalar_value(options->threshold) >= ceiling)
        return FAIL("no pixel can be above the threshold %g, because the file's values end at %.0f",
                    scalar_value(options->threshold), ceiling);
    if (type_kind(image->type) == 'f' && is_by_value(asked) && !options->mode &&
        !all_values_are_whole(image))
        return FAIL("its values are not whole numbers; choose --threshold T for a probability map, "
                    "--binary for all that is not 0, or --by-value");
    return true;
}

static bool choose_axes(raster *image, int image_axes) {
    if (image_axes) image->image_axes = image_axes < image->ndim ? image_axes : image->ndim;
    return image->image_axes ||
           FAIL("it has %d axes; --slices labels the last two as images, and --ndim 3 the last "
                "three as volumes",
                image->ndim);
}

static bool interpret_raster(picture *source, raster *image, const read_options *reading,
                             const settings *asked) {
    if (image->lossy && !has_threshold(asked))
        return FAIL("JPEG needs --threshold (a number or otsu), because compression noise breaks "
                    "up equal values");
    uint8_t *hidden = NULL;
    const bool done =
        choose_axes(image, reading->image_axes) &&
        (reading->channel.kind == CHANNEL_ALPHA || find_transparent_pixels(image, &hidden)) &&
        reduce_colours(image, reading, hidden, has_threshold(asked)) &&
        check_values(image, asked) && (!hidden || hide_pixels(source, image, hidden, asked));
    free(hidden);
    return done;
}

// A reader that has chosen among pages leaves no choice to make among samples.
static read_options remaining_choice(const picture *source, const read_options *options) {
    read_options remaining = *options;
    if (source->channel_chosen) remaining.channel = (channel_choice){0};
    return remaining;
}

bool interpret_picture(picture *source, const settings *asked) {
    const read_options reading = remaining_choice(source, &asked->reading);
    for (size_t i = 0; i < source->count; i++)
        if (!interpret_raster(source, &source->rasters[i], &reading, asked)) return false;
    return true;
}

bool interpret_intensities(picture *intensities, const read_options *options) {
    const read_options reading = remaining_choice(intensities, options);
    for (size_t i = 0; i < intensities->count; i++)
        if (!reduce_colours(&intensities->rasters[i], &reading, NULL, true)) return false;
    return true;
}
