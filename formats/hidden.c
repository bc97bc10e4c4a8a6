// Pixels that have no value: transparent ones, and those that a file marks as no-data.
#include "formats/hidden.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Takes over `flags`, which are 0 or `cause`.
static void add_hidden(raster *image, uint8_t *flags, hidden_cause cause) {
    const int64_t pixels = raster_pixels(image);
    if (!image->hidden && memchr(flags, cause, pixels)) {
        image->hidden = flags;
        return;
    }
    for (int64_t i = 0; image->hidden && i < pixels; i++)
        if (flags[i] > image->hidden[i]) image->hidden[i] = flags[i];
    free(flags);
}

// Clears the flags of pixels whose sample has other bits.
static void keep_matching(uint8_t *flags, const raster *image, int sample, uint64_t bits) {
    const raster from = *image; // a copy, which the stores below cannot alias
    const size_t size = skerry_type_size(from.type);
    for (int64_t i = 0, pixels = raster_pixels(&from); i < pixels; i++)
        if (sample_at(&from, size, i, sample) != bits) flags[i] = 0;
}

static uint8_t *flag_all(const raster *image, hidden_cause cause) {
    uint8_t *flags = allocate(raster_pixels(image), 1);
    return flags ? memset(flags, cause, raster_pixels(image)) : NULL;
}

bool find_transparent_pixels(raster *image) {
    const display shown = image->display;
    if (!image->alpha_sample && !image->has_key && transparent_entry(&shown) < 0) return true;
    uint8_t *flags = flag_all(image, HIDDEN_TRANSPARENT);
    if (!flags) return false;
    if (image->alpha_sample) {
        keep_matching(flags, image, image->alpha_sample, 0);
    } else if (image->has_key) {
        for (int sample = 0; sample < image->samples; sample++)
            keep_matching(flags, image, sample, image->key[sample]);
    } else {
        const raster from = *image;
        const size_t size = skerry_type_size(from.type);
        for (int64_t i = 0, pixels = raster_pixels(&from); i < pixels; i++) {
            const int index = (int)sample_at(&from, size, i, 0);
            if (index >= shown.palette_size || shown.palette[index].alpha) flags[i] = 0;
        }
    }
    add_hidden(image, flags, HIDDEN_TRANSPARENT);
    return true;
}

// NaN has many bit patterns.
static void keep_nan(uint8_t *flags, const raster *image, int sample) {
    const int64_t count = raster_pixels(image) * image->samples;
    for (double_blocks block = {image->data, image->type, count}; next_doubles(&block);)
        for (int64_t i = 0, at = block.first; i < block.count; i++, at++)
            if (!isnan(block.values[i]) && at % image->samples == sample)
                flags[at / image->samples] = 0;
}

bool find_no_data(raster *image, int sample) {
    uint64_t bits = 0;
    bits_of_value(image->no_data, image->type, &bits);
    uint8_t *flags = flag_all(image, HIDDEN_NO_DATA);
    if (!flags) return false;
    for (int each = 0; each < image->samples; each++) {
        if (sample >= 0 ? each != sample : each && each == image->alpha_sample) continue;
        if (isnan(image->no_data))
            keep_nan(flags, image, each);
        else
            keep_matching(flags, image, each, bits);
    }
    add_hidden(image, flags, HIDDEN_NO_DATA);
    return true;
}

// The other values lie on whichever they touch more often along the rows.
bool zeros_are_shapes(const raster *image, bool *any) {
    enum { ZERO, TRANSPARENT, OTHER, KINDS };
    int64_t pairs[KINDS][KINDS] = {0};
    const size_t size = skerry_type_size(image->type);
    const int64_t pixels = raster_pixels(image), width = raster_length(image, 0);
    bool zero = false, transparent = false;
    for (int64_t row = 0; row < pixels; row += width) {
        for (int64_t i = row, before = KINDS; i < row + width; i++) {
            const int kind = image->hidden[i]                ? TRANSPARENT
                             : bits_at(image->data, size, i) ? OTHER
                                                             : ZERO;
            transparent |= image->hidden[i] == HIDDEN_TRANSPARENT;
            if (kind == before) continue;
            zero |= kind == ZERO;
            if (i > row) pairs[before][kind]++;
            before = kind;
        }
    }
    *any = zero && transparent;
    return *any && pairs[OTHER][ZERO] + pairs[ZERO][OTHER] <=
                       pairs[OTHER][TRANSPARENT] + pairs[TRANSPARENT][OTHER];
}

double spare_value(const raster *image) {
    const size_t size = skerry_type_size(image->type);
    if (image->model == MODEL_PACKED_RGB) return ldexp(1, 6 * (int)size); // just past the colours
    if (type_kind(image->type) == 'f' || size > sizeof(uint16_t)) return 0;
    bool used[UINT16_MAX + 1] = {0};
    for (int64_t i = 0, pixels = raster_pixels(image); i < pixels; i++)
        used[bits_at(image->data, size, i)] |= !image->hidden[i];
    int value = (int)type_ceiling(image->type);
    while (value && used[value]) value--;
    return value;
}

static bool convert_to_floats(raster *image) {
    const int64_t pixels = raster_pixels(image);
    const bool narrow = skerry_type_size(image->type) <= 2 || image->type == SKERRY_FLOAT32;
    void *to = allocate(pixels, narrow ? sizeof(float) : sizeof(double));
    if (!to) return false;
    if (!narrow) load_doubles(to, image->data, image->type, 0, pixels);
    for (double_blocks block = {image->data, image->type, pixels}; narrow && next_doubles(&block);)
        for (int64_t i = 0; i < block.count; i++)
            ((float *)to)[block.first + i] = (float)block.values[i];
    image->model = MODEL_GREY;
    if (image->ceiling == 0) image->ceiling = type_ceiling(image->type);
    image->was_integer = type_kind(image->type) != 'f';
    replace_data(image, to, narrow ? SKERRY_FLOAT32 : SKERRY_FLOAT64);
    return true;
}

bool fill_hidden_pixels(raster *image, double value) {
    uint64_t bits;
    if (image->borrowed || !bits_of_value(value, image->type, &bits)) {
        if (!convert_to_floats(image)) return false;
        bits_of_value(NAN, image->type, &bits);
    }
    const raster to = *image;
    const size_t size = skerry_type_size(to.type);
    for (int64_t i = 0, pixels = raster_pixels(&to); i < pixels; i++)
        if (to.hidden[i]) set_bits_at(to.data, size, i, bits);
    return true;
}
