// From a file's samples to one number a pixel.
#include "formats/colours.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool keep_sample(raster *image, int sample) {
    if (image->samples == 1) return true;
    const raster from = *image;
    const int64_t pixels = raster_pixels(&from);
    const size_t size = skerry_type_size(from.type);
    void *to = allocate(pixels, size);
    if (!to) return false;
    for (int64_t i = 0; i < pixels; i++)
        set_bits_at(to, size, i, sample_at(&from, size, i, sample));
    replace_data(image, to, from.type);
    return true;
}

bool look_up(raster *image, const uint16_t *table, skerry_type type) {
    const int64_t pixels = raster_pixels(image);
    const size_t from_size = skerry_type_size(image->type), size = skerry_type_size(type);
    const void *from = image->data;
    void *to = allocate(pixels, size);
    if (!to) return false;
    for (int64_t i = 0; i < pixels; i++)
        set_bits_at(to, size, i, table[bits_at(from, from_size, i)]);
    replace_data(image, to, type);
    return true;
}

// ---- Palettes ----

static bool check_indices(const raster *image) {
    const size_t size = skerry_type_size(image->type);
    const uint64_t entries = image->display.palette_size;
    if (entries >> 8 * size) return true;
    const void *indices = image->data;
    bool outside = false;
    for (int64_t i = 0, pixels = raster_pixels(image); i < pixels; i++)
        outside |= bits_at(indices, size, i) >= entries;
    return !outside || FAIL("damaged: a pixel's index is not in the palette");
}

// A lookup table of colours moves in small steps through all of its entries, as the colours of
// classes or of a quantised photograph do not. The only one in grey that matters runs backwards.
static bool is_ramp(const display *shown, bool grey) {
    int moves = 0, jumps = 0;
    bool backwards = shown->palette_size == 256;
    for (int i = 1; i < shown->palette_size; i++) {
        const uint16_t *before = shown->palette[i - 1].rgb, *rgb = shown->palette[i].rgb;
        int step = 0;
        for (int c = 0; c < 3; c++) step = MAX(step, abs(rgb[c] - before[c]));
        moves += step > 0;
        jumps += 16 * step > shown->palette_ceiling;
        backwards &= rgb[0] < before[0];
    }
    return grey ? backwards : moves >= 128 && 20 * jumps <= moves;
}

// Only the palette decides, never the pixels, so that all tiles of a set are read alike.
static bool indices_are_values(picture *source, const display *shown, colour_use use) {
    if (shown->is_lookup_table) return true;
    const bool grey = palette_is_grey(shown);
    if (use == USE_CLASSES || use == USE_COLOURS) return !grey;
    const bool measured = use == USE_INTENSITIES;
    if (grey && !measured) return false;
    const bool ramp = is_ramp(shown, grey);
    const note_kind kind = measured ? NOTE_INTENSITY_PALETTE : NOTE_COLOUR_PALETTE;
    const char *what = measured ? "its intensities are" : "the threshold applies to";
    const char *option = measured ? "--intensity-channel" : "--channel";
    if (ramp)
        add_note(source, kind,
                 "%s the stored numbers, not the colours of their lookup table; %s red, green or "
                 "blue takes those",
                 what, option);
    else if (!grey)
        add_note(source, kind,
                 "%s the brightness of a palette's colours; %s index takes the stored numbers",
                 what, option);
    return ramp;
}

static bool reduce_palette(picture *source, raster *image, channel_choice choice, colour_use use) {
    const display *shown = &image->display;
    if (!keep_sample(image, 0) || !check_indices(image)) return false;
    const bool unchosen = choice.kind == CHANNEL_UNSET;
    if (choice.kind == CHANNEL_INDEX || (unchosen && indices_are_values(source, shown, use)))
        return true;
    uint16_t levels[MAX_PALETTE];
    for (int i = 0; i < shown->palette_size; i++) {
        const palette_entry *entry = &shown->palette[i];
        levels[i] = unchosen ? luminance(entry->rgb[0], entry->rgb[1], entry->rgb[2])
                    : choice.kind == CHANNEL_ALPHA ? entry->alpha
                                                   : entry->rgb[choice.number];
    }
    image->model = unchosen && palette_is_grey(shown) ? MODEL_PALETTE_LEVELS : MODEL_GREY;
    image->ceiling = shown->palette_ceiling;
    image->scale = (value_scale){0};
    return look_up(image, levels, image->ceiling > UINT8_MAX ? SKERRY_UINT16 : SKERRY_UINT8);
}

// ---- RGB ----

static bool channels_are_equal(const raster *image) {
    const size_t size = skerry_type_size(image->type);
    for (int64_t i = 0, pixels = raster_pixels(image); i < pixels; i++) {
        const uint64_t green = sample_at(image, size, i, 1);
        const bool equal =
            sample_at(image, size, i, 0) == green && sample_at(image, size, i, 2) == green;
        if (!equal && !(image->hidden && image->hidden[i])) return false;
    }
    return true;
}

static bool real_luminance(raster *image) {
    const int64_t pixels = raster_pixels(image);
    double *to = allocate(pixels, sizeof *to), rgb[3];
    if (!to) return false;
    for (int64_t i = 0; i < pixels; i++) {
        load_doubles(rgb, image->data, image->type, i * image->samples, 3);
        to[i] = 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2];
    }
    replace_data(image, to, SKERRY_FLOAT64);
    return true;
}

static bool combine_channels(raster *image, bool as_brightness) {
    if (image->type != SKERRY_UINT8 && image->type != SKERRY_UINT16)
        return as_brightness ? real_luminance(image)
                             : FAIL("colours of type %s need --threshold or --channel",
                                    skerry_type_name(image->type));
    const raster from = *image;
    const int64_t pixels = raster_pixels(&from);
    const size_t from_size = skerry_type_size(from.type), bits = 8 * from_size;
    const size_t size = as_brightness ? from_size : 4 * from_size;
    void *to = allocate(pixels, size);
    if (!to) return false;
    for (int64_t i = 0; i < pixels; i++) {
        const uint64_t red = sample_at(&from, from_size, i, 0);
        const uint64_t green = sample_at(&from, from_size, i, 1);
        const uint64_t blue = sample_at(&from, from_size, i, 2);
        set_bits_at(to, size, i,
                    as_brightness ? luminance(red, green, blue)
                                  : (red << bits | green) << bits | blue);
    }
    replace_data(image, to, type_of_kind('u', size));
    if (as_brightness) return true;
    image->model = MODEL_PACKED_RGB;
    image->scale = (value_scale){0};
    return true;
}

// ---- Any model ----

static bool keep_alpha(raster *image) {
    image->model = MODEL_GREY;
    image->scale = (value_scale){0};
    image->has_no_data = false;
    return image->alpha_sample ? keep_sample(image, image->alpha_sample)
                               : FAIL("it has no alpha channel");
}

bool reduce_colours(picture *source, raster *image, const read_options *options, colour_use use) {
    const channel_choice choice = options->channel;
    const pixel_model model = image->model;
    int channel = choice.number;
    if (choice.kind == CHANNEL_ALPHA && (image->alpha_sample || model != MODEL_PALETTE))
        return keep_alpha(image);
    if (choice.kind == CHANNEL_INDEX && model == MODEL_RGB)
        return FAIL("it has colours and no palette, so %s index names nothing",
                    options->channel_option);
    if (model == MODEL_GREY) {
        const int alpha = image->alpha_sample;
        return choose_channel(options, image->samples - (alpha > 0), &channel) &&
               (choice.kind == CHANNEL_UNSET || choice.kind == CHANNEL_NUMBER ||
                FAIL("it is grey, so %s %s names nothing", options->channel_option,
                     choice.kind == CHANNEL_INDEX ? "index" : "with a colour")) &&
               keep_sample(image, channel + (alpha && channel >= alpha));
    }
    if (choice.kind == CHANNEL_NUMBER &&
        !choose_channel(options, model == MODEL_RGB ? image->samples : 3, &channel))
        return false;
    if (model == MODEL_PALETTE) return reduce_palette(source, image, choice, use);
    image->model = MODEL_GREY;
    if (choice.kind == CHANNEL_NUMBER || choice.kind == CHANNEL_COLOUR)
        return keep_sample(image, channel);
    return use != USE_COLOURS && channels_are_equal(image)
               ? keep_sample(image, 0)
               : combine_channels(image, use == USE_BRIGHTNESS || use == USE_INTENSITIES);
}

// ---- The value of a colour ----

static bool index_of_colour(const display *shown, const uint8_t rgb[3], double *value) {
    const int shift = shown->palette_ceiling > UINT8_MAX ? 8 : 0;
    for (int i = 0; i < shown->palette_size; i++) {
        bool same = shown->palette[i].alpha;
        for (int c = 0; c < 3; c++) same &= shown->palette[i].rgb[c] >> shift == rgb[c];
        *value = i;
        if (same) return true;
    }
    return FAIL("its palette lacks the colour #%02x%02x%02x; --background also takes an index",
                rgb[0], rgb[1], rgb[2]);
}

bool value_of_colour(const raster *image, channel_choice channel, const uint8_t rgb[3],
                     double *value) {
    if (image->model == MODEL_PALETTE) return index_of_colour(&image->display, rgb, value);
    const size_t size = skerry_type_size(image->type);
    if (image->model == MODEL_PACKED_RGB) {
        const double base = ldexp(1, 2 * (int)size), widen = (base - 1) / UINT8_MAX;
        *value = ((rgb[0] * base + rgb[1]) * base + rgb[2]) * widen;
        return true;
    }
    const bool one_channel =
        (channel.kind == CHANNEL_COLOUR || channel.kind == CHANNEL_NUMBER) && channel.number < 3;
    const bool has_white = strchr("bu", type_kind(image->type)) && size <= 2 && !image->was_scaled;
    const bool reversed = image->display.min_is_white && image->type != SKERRY_BOOL;
    const int level = rgb[one_channel ? channel.number : 0];
    if (channel.kind == CHANNEL_ALPHA || (!one_channel && (rgb[0] != rgb[1] || rgb[1] != rgb[2])) ||
        (!has_white && (level || reversed)))
        return FAIL("its values have no colour #%02x%02x%02x; give --background a number", rgb[0],
                    rgb[1], rgb[2]);
    const double white = image->ceiling > 0 ? image->ceiling : type_ceiling(image->type);
    *value = has_white ? round(white * (reversed ? UINT8_MAX - level : level) / UINT8_MAX) : 0;
    return true;
}
