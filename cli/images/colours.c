// From a file's samples to one number a pixel, and back for cleaned images.
#include "images/colours.h"

#include <stdlib.h>
#include <string.h>

// ITU-R BT.601, rounded as Pillow does.
static uint64_t luminance(uint64_t red, uint64_t green, uint64_t blue) {
    return (19595 * red + 38470 * green + 7471 * blue + 0x8000) >> 16;
}

static uint64_t sample_at(const raster *image, size_t size, int64_t pixel, int sample) {
    return bits_at(image->data, size, pixel * image->samples + sample);
}

static bool has_transparent_entry(const raster *image) {
    for (int i = 0; i < image->palette_size; i++)
        if (!image->palette[i].alpha) return true;
    return false;
}

bool find_transparent_pixels(const raster *image, uint8_t **hidden) {
    *hidden = NULL;
    if (!image->alpha_sample && !image->has_key && !has_transparent_entry(image)) return true;
    const raster from = *image; // a copy, which the stores below cannot alias
    const int64_t pixels = raster_pixels(&from);
    const size_t size = skerry_type_size(from.type);
    uint8_t *flags = allocate(pixels, 1);
    if (!flags) return false;
    if (from.alpha_sample) {
        for (int64_t i = 0; i < pixels; i++)
            flags[i] = !sample_at(&from, size, i, from.alpha_sample);
    } else if (from.has_key) {
        memset(flags, true, pixels);
        for (int sample = 0; sample < from.samples; sample++)
            for (int64_t i = 0; i < pixels; i++)
                flags[i] &= sample_at(&from, size, i, sample) == from.key[sample];
    } else {
        for (int64_t i = 0; i < pixels; i++) {
            const int index = (int)sample_at(&from, size, i, 0);
            flags[i] = index < from.palette_size && !from.palette[index].alpha;
        }
    }
    if (memchr(flags, true, pixels))
        *hidden = flags;
    else
        free(flags);
    return true;
}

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

// Replaces each value, of 8 or 16 bits, by its entry in the table.
static bool look_up(raster *image, const uint16_t *table, skerry_type type) {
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

enum { MAX_PALETTE = UINT16_MAX + 1 };

static bool is_grey(const uint16_t rgb[3]) { return rgb[0] == rgb[1] && rgb[1] == rgb[2]; }

static bool check_entries_in_use(const raster *image, bool *all_grey) {
    bool used[MAX_PALETTE] = {0};
    const size_t size = skerry_type_size(image->type);
    const int64_t pixels = raster_pixels(image);
    for (int64_t i = 0; i < pixels; i++) used[bits_at(image->data, size, i)] = true;
    if (memchr(used + image->palette_size, true, MAX_PALETTE - image->palette_size))
        return FAIL("damaged: a pixel's index is not in the palette");
    *all_grey = true;
    for (int i = 0; i < image->palette_size; i++)
        *all_grey &= !used[i] || !image->palette[i].alpha || is_grey(image->palette[i].rgb);
    return true;
}

static bool reduce_palette(raster *image, channel_choice choice, bool as_brightness) {
    bool all_grey;
    if (!keep_sample(image, 0) || !check_entries_in_use(image, &all_grey)) return false;
    const bool unchosen = choice.kind == CHANNEL_UNSET;
    if (choice.kind == CHANNEL_INDEX || (unchosen && !all_grey && !as_brightness)) return true;
    uint16_t levels[MAX_PALETTE];
    for (int i = 0; i < image->palette_size; i++) {
        const palette_entry *entry = &image->palette[i];
        levels[i] = unchosen ? luminance(entry->rgb[0], entry->rgb[1], entry->rgb[2])
                    : choice.kind == CHANNEL_ALPHA ? entry->alpha
                                                   : entry->rgb[choice.number];
    }
    image->model = unchosen && all_grey ? MODEL_PALETTE_LEVELS : MODEL_GREY;
    return look_up(image, levels, image->ceiling > UINT8_MAX ? SKERRY_UINT16 : SKERRY_UINT8);
}

// Class maps keep their meaning in the indices, even when the classes present happen to be grey.
static bool restore_indices(raster *image) {
    uint16_t indices[MAX_PALETTE] = {0};
    bool known[MAX_PALETTE] = {0};
    for (int i = image->palette_size - 1; i >= 0; i--) {
        if (!is_grey(image->palette[i].rgb)) continue;
        indices[image->palette[i].rgb[0]] = i;
        known[image->palette[i].rgb[0]] = true;
    }
    image->model = MODEL_GREY;
    const size_t size = skerry_type_size(image->type);
    for (int64_t i = 0, pixels = raster_pixels(image); i < pixels; i++)
        if (!known[bits_at(image->data, size, i)]) return true; // the background has no entry
    image->model = MODEL_PALETTE;
    return look_up(image, indices, image->palette_size > 256 ? SKERRY_UINT16 : SKERRY_UINT8);
}

// ---- RGB ----

static bool channels_are_equal(const raster *image, const uint8_t *hidden) {
    const size_t size = skerry_type_size(image->type);
    for (int64_t i = 0, pixels = raster_pixels(image); i < pixels; i++) {
        const uint64_t green = sample_at(image, size, i, 1);
        const bool equal =
            sample_at(image, size, i, 0) == green && sample_at(image, size, i, 2) == green;
        if (!equal && !(hidden && hidden[i])) return false;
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
    if (!as_brightness) image->model = MODEL_PACKED_RGB;
    return true;
}

static bool unpack_colours(raster *image) {
    const int64_t pixels = raster_pixels(image);
    const size_t from_size = skerry_type_size(image->type), size = from_size / 4;
    void *to = allocate(pixels, 3 * size);
    if (!to) return false;
    for (int64_t i = 0; i < pixels; i++)
        for (int c = 0; c < 3; c++)
            set_bits_at(to, size, 3 * i + c,
                        bits_at(image->data, from_size, i) >> 8 * size * (2 - c));
    replace_data(image, to, type_of_kind('u', size));
    image->model = MODEL_RGB;
    image->samples = 3;
    return true;
}

// ---- Any model ----

bool reduce_colours(raster *image, const read_options *options, const uint8_t *hidden,
                    bool as_brightness) {
    const channel_choice choice = options->channel;
    const pixel_model model = image->model;
    int channel = choice.number;
    if (choice.kind == CHANNEL_ALPHA && (image->alpha_sample || model != MODEL_PALETTE)) {
        image->model = MODEL_GREY;
        return image->alpha_sample ? keep_sample(image, image->alpha_sample)
                                   : FAIL("it has no alpha channel");
    }
    if (model == MODEL_GREY) {
        const int alpha = image->alpha_sample;
        return choose_channel(options, image->samples - (alpha > 0), &channel) &&
               keep_sample(image, channel + (alpha && channel >= alpha));
    }
    if (choice.kind == CHANNEL_NUMBER &&
        !choose_channel(options, model == MODEL_RGB ? image->samples : 3, &channel))
        return false;
    if (model == MODEL_PALETTE) return reduce_palette(image, choice, as_brightness);
    image->model = MODEL_GREY;
    if (choice.kind == CHANNEL_NUMBER || choice.kind == CHANNEL_COLOUR)
        return keep_sample(image, channel);
    return channels_are_equal(image, hidden) ? keep_sample(image, 0)
                                             : combine_channels(image, as_brightness);
}

bool restore_colours(raster *image) {
    if (image->model == MODEL_PACKED_RGB) return unpack_colours(image);
    return image->model != MODEL_PALETTE_LEVELS || restore_indices(image);
}
