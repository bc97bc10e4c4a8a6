// Several intensity images as the channels of one.
#include "pipeline/channels.h"

#include <string.h>

static void interleave(const skerry_array *channel, int64_t pixels, int index, int count,
                       const skerry_array *all) {
    if (channel->type == all->type) {
        const size_t size = skerry_type_size(all->type);
        for (int64_t i = 0; i < pixels; i++)
            set_bits_at(all->data, size, i * count + index, bits_at(channel->data, size, i));
        return;
    }
    for (double_blocks block = {channel->data, channel->type, pixels}; next_doubles(&block);)
        for (int64_t i = 0; i < block.count; i++)
            ((double *)all->data)[(block.first + i) * count + index] = block.values[i];
}

bool stack_channels(const job *self, const skerry_array *channels, job_image *image) {
    const int count = self->asked->intensity_count, axes = image->input.ndim;
    skerry_type type = channels->type;
    for (int i = 1; i < count; i++)
        if (channels[i].type != type) type = SKERRY_FLOAT64;
    const int64_t pixels = image_pixels(image);
    const size_t pixel_bytes = count * skerry_type_size(type);
    if (!self->claim(self->owner, (double)pixels * (double)pixel_bytes)) return false;
    image->stacked.data = allocate(pixels, pixel_bytes);
    if (!image->stacked.data) return false;
    memcpy(image->stacked.shape, image->input.shape, axes * sizeof(int64_t));
    image->stacked.shape[axes] = count;
    image->intensity = (skerry_array){image->stacked.data, type, axes + 1, image->stacked.shape};
    for (int i = 0; i < count; i++) interleave(&channels[i], pixels, i, count, &image->intensity);
    return true;
}
