// Converts floats, thresholds and other backgrounds than 0 to plain labels.
#include "inputs/labels.h"

#include <math.h>

// Where 0 is an object, it takes the value that stood for the background.
static double label_of(double value, const raster *image, const settings *asked) {
    const double background = image->has_background ? image->background : 0;
    if (has_threshold(asked)) return value > scalar_value(asked->labelling.threshold);
    if (isnan(value) || value == background) return 0;
    return asked->binary ? 1 : value ? value : background;
}

static bool convert(raster *image, const read_options *reading, const settings *asked) {
    const skerry_type type = is_by_value(asked) ? SKERRY_INT64 : SKERRY_BOOL;
    const size_t size = skerry_type_size(type);
    const int64_t pixels = raster_pixels(image);
    if (!reading->claim(reading->owner, 0, (double)pixels * (double)size)) return false;
    void *labels = allocate(pixels, size);
    bool done = labels != NULL;
    for (double_blocks block = {image->data, image->type, pixels}; done && next_doubles(&block);)
        for (int64_t i = 0; done && i < block.count; i++) {
            const double label = label_of(block.values[i], image, asked);
            done = fabs(label) < 0x1p63 || FAIL("its value %g is too large for a label", label);
            if (done) set_bits_at(labels, size, block.first + i, (uint64_t)(int64_t)label);
        }
    if (labels) replace_data(image, labels, type);
    image->has_background = false;
    return done;
}

bool make_labels(picture *source, const read_options *reading, const settings *asked) {
    for (raster *image = source->rasters; image < source->rasters + source->count; image++) {
        const bool is_ready =
            is_by_value(asked) && type_kind(image->type) != 'f' && !image->has_background;
        if (!is_ready && !convert(image, reading, asked)) return false;
    }
    return true;
}
