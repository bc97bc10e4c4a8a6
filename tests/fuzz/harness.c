// What the fuzz targets share.
#include "harness.h"

#include "formats/meaning.h"

#include <stdlib.h>

static bool claim_little(void *owner, double pixels, double bytes) {
    (void)owner, (void)pixels;
    return bytes <= 1 << 24 || FAIL("too large");
}

static void check_raster(const raster *array) {
    if (array->ndim < 1 || !skerry_type_size(array->type)) abort();
    const int64_t count = raster_pixels(array) * array->samples;
    const bool bounded = array->ceiling > 0;
    for (double_blocks block = {array->data, array->type, count}; next_doubles(&block);)
        for (int64_t i = 0; bounded && i < block.count; i++)
            if (block.values[i] > array->ceiling) abort();
}

void try_reader(bool (*read)(file_reading *in), const char *path, raw_layout layout,
                const uint8_t *bytes, size_t size) {
    const read_options options = {1 << 20, layout, .channel_option = "--channel",
                                  .claim = claim_little};
    picture result = {0};
    file_reading in = {path, bytes, size, &options, &result};
    set_failure("%s", "");
    const bool done = read(&in);
    if (done ? !result.count : !*failure_cause()) abort();
    for (size_t i = 0; done && i < result.count; i++) check_raster(&result.rasters[i]);
    // The size picks the use, so that one corpus serves them all.
    const mask_options asked = {.thresholded = size % 3 == 1};
    if (done &&
        !(size % 3 == 2 ? interpret_intensities(&result, &options)
                        : interpret_mask(&result, &options, &asked)) &&
        !*failure_cause())
        abort();
    free_picture(&result);
}
