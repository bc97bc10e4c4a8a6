// Giving a cleaned image back what its input meant.
#include "formats/restore.h"

#include "formats/colours.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// ---- No-data ----

static bool is_no_data(const raster *input, int64_t pixel) {
    return input->hidden && input->hidden[pixel] == HIDDEN_NO_DATA;
}

static void put_no_data(raster *output, const raster *input, double value) {
    uint64_t bits;
    output->no_data = value;
    output->has_no_data = bits_of_value(value, output->type, &bits);
    if (!output->has_no_data || !input->hidden) return;
    const size_t size = skerry_type_size(output->type);
    const int colours = output->samples - (output->alpha_sample > 0);
    for (int64_t i = 0, pixels = raster_pixels(output); i < pixels; i++)
        for (int sample = 0; sample < colours && is_no_data(input, i); sample++)
            set_bits_at(output->data, size, i * output->samples + sample, bits);
}

// Black and white leave no room for the input's no-data value, so the mask is 0 and 1 beside 255.
static void restore_mask(raster *output, const raster *input) {
    const bool has_gaps =
        input->hides_no_data ||
        (input->hidden && memchr(input->hidden, HIDDEN_NO_DATA, raster_pixels(input)));
    if (!has_gaps) return;
    output->type = SKERRY_UINT8;
    put_no_data(output, input, UINT8_MAX);
}

// ---- Colours ----

// Class maps keep their meaning in the indices, even when their colours are grey.
static bool restore_indices(raster *image, const uint8_t *clear) {
    const display *shown = &image->display;
    uint16_t indices[MAX_PALETTE] = {0};
    bool known[MAX_PALETTE] = {0};
    for (int i = shown->palette_size - 1; i >= 0; i--) {
        const palette_entry *entry = &shown->palette[i];
        if (!entry->alpha) continue;
        indices[entry->rgb[0]] = i;
        known[entry->rgb[0]] = true;
    }
    if (!known[0] && transparent_entry(shown) >= 0) {
        indices[0] = transparent_entry(shown);
        known[0] = true;
    }
    image->model = MODEL_GREY;
    const size_t size = skerry_type_size(image->type);
    for (int64_t i = 0, pixels = raster_pixels(image); i < pixels; i++)
        if (!known[bits_at(image->data, size, i)] && !(clear && clear[i]))
            return true; // the background has no entry
    image->model = MODEL_PALETTE;
    return look_up(image, indices, shown->palette_size > 256 ? SKERRY_UINT16 : SKERRY_UINT8);
}

static bool unpack_colours(raster *image) {
    const int64_t pixels = raster_pixels(image);
    const size_t from_size = skerry_type_size(image->type), size = from_size / 4;
    void *to = allocate(pixels, 3 * size);
    if (!to) return false;
    for (int64_t i = 0; i < pixels; i++)
        for (int c = 0; c < 3; c++)
            set_bits_at(to, size, 3 * i + c,
                        packed_channel(bits_at(image->data, from_size, i), from_size, c));
    replace_data(image, to, type_of_kind('u', size));
    image->model = MODEL_RGB;
    image->samples = 3;
    return true;
}

// ---- Transparency ----

// Flags the pixels that nothing but transparency can tell from the others, or gives NULL.
static bool find_clear_pixels(const raster *output, const raster *input, uint8_t **clear) {
    const int64_t pixels = raster_pixels(output);
    const bool has_gaps =
        !input->has_no_data && input->hidden && memchr(input->hidden, HIDDEN_NO_DATA, pixels);
    *clear = NULL;
    if (!input->lies_on_transparency && !has_gaps) return true;
    if (!(*clear = allocate(pixels, 1))) return false;
    const size_t size = skerry_type_size(output->type);
    for (int64_t i = 0; i < pixels; i++)
        (*clear)[i] = (has_gaps && is_no_data(input, i)) ||
                      (input->lies_on_transparency &&
                       bits_at(output->data, size, i) == (uint64_t)input->background);
    return true;
}

static bool make_transparent(raster *image, const uint8_t *clear) {
    const int64_t pixels = raster_pixels(image);
    const size_t size = skerry_type_size(image->type);
    const int entry = image->model == MODEL_PALETTE ? transparent_entry(&image->display) : -1;
    if (entry >= 0) {
        for (int64_t i = 0; i < pixels; i++)
            if (clear[i]) set_bits_at(image->data, size, i, entry);
        return true;
    }
    const int colours = image->samples;
    uint64_t opaque = 0;
    bits_of_value(type_kind(image->type) == 'f' ? 1 : type_ceiling(image->type), image->type,
                  &opaque);
    void *to = calloc(pixels, (colours + 1) * size);
    if (!to) return FAIL("out of memory");
    for (int64_t i = 0; i < pixels; i++)
        for (int c = 0; c <= colours && !clear[i]; c++)
            set_bits_at(to, size, i * (colours + 1) + c,
                        c < colours ? sample_at(image, size, i, c) : opaque);
    replace_data(image, to, image->type);
    image->samples = colours + 1;
    image->alpha_sample = colours;
    return true;
}

static bool restore_colours(raster *output, raster *input) {
    output->model = input->model;
    output->display = input->display;
    input->display = (display){0};
    uint8_t *clear;
    const bool done = find_clear_pixels(output, input, &clear) &&
                      (output->model != MODEL_PACKED_RGB || unpack_colours(output)) &&
                      (output->model != MODEL_PALETTE_LEVELS || restore_indices(output, clear)) &&
                      (!clear || make_transparent(output, clear));
    free(clear);
    return done;
}

double restoring_bytes(const raster *input) {
    const bool converts = input->model == MODEL_PACKED_RGB || input->model == MODEL_PALETTE_LEVELS;
    const double bytes = (double)raster_bytes(input), flags = (double)raster_pixels(input);
    return input->hidden ? flags + 2 * bytes : converts ? bytes : 0;
}

bool restore_meaning(raster *output, raster *input, bool in_colour) {
    if (output->type == SKERRY_BOOL) {
        restore_mask(output, input);
        return true;
    }
    if (in_colour && !restore_colours(output, input)) return false;
    if (input->has_no_data) {
        const double one_channel = ldexp(1, 2 * (int)skerry_type_size(output->type));
        const double channels = input->model == MODEL_PACKED_RGB && !in_colour
                                    ? (one_channel + 1) * one_channel + 1
                                    : 1;
        put_no_data(output, input, input->no_data * channels);
    }
    return true;
}
