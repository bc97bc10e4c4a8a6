// The limits on what is read, and steps that several readers share.
#include "formats/reading.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

// No machine addresses more, and a product with a sample size cannot overflow.
#define MAX_ELEMENTS 0x1p56

static bool admit(file_reading *in, bool in_memory) {
    const read_options *options = in->options;
    double pixels = 0, bytes = 0;
    for (; in->admitted < in->picture->count; in->admitted++) {
        const raster *next = &in->picture->rasters[in->admitted];
        double size = 1; // an empty axis must not hide the others: they still make loops and rows
        for (int axis = 0; axis < next->ndim; axis++) size *= (double)MAX(next->shape[axis], 1);
        if (size * next->samples > MAX_ELEMENTS)
            return FAIL("its header claims %.3g pixels, more than any memory holds", size);
        pixels += size;
        bytes += (double)raster_bytes(next);
    }
    in->admitted_pixels += pixels;
    if (in->admitted_pixels > (double)options->max_pixels)
        return FAIL("its header claims %.0f pixels, and the limit is %" PRId64
                    "; --max-pixels changes it",
                    in->admitted_pixels, options->max_pixels);
    return !in_memory || options->claim(options->owner, pixels, bytes);
}

bool admit_rasters(file_reading *in) { return admit(in, true); }

bool allocate_raster(file_reading *in, raster *target) {
    if (!admit_rasters(in)) return false;
    target->data = allocate(raster_bytes(target), 1);
    return target->data != NULL;
}

bool require_bytes(const file_reading *in, size_t offset, double bytes) {
    const double needed = (double)offset + bytes;
    return needed <= (double)in->size ||
           FAIL("truncated: it has %zu bytes, and its pixels need %.0f", in->size, needed);
}

bool take_stored_elements(file_reading *in, raster *target, size_t offset, bool swapped) {
    if (!admit_rasters(in) || !require_bytes(in, offset, (double)raster_bytes(target)))
        return false;
    const size_t size = skerry_type_size(target->type), bytes = raster_bytes(target);
    const uint8_t *stored = in->bytes + offset;
    if (size == 1 || (!swapped && (uintptr_t)stored % size == 0)) {
        target->data = (void *)stored;
        target->borrowed = true;
        return true;
    }
    if (!allocate_raster(in, target)) return false;
    memcpy(target->data, stored, bytes);
    if (swapped) swap_bytes(target->data, size, raster_pixels(target) * target->samples);
    return true;
}

bool take_or_leave_elements(file_reading *in, raster *target, size_t offset, bool swapped) {
    const read_options *options = in->options;
    double pixels = 1;
    for (int axis = 0; axis < target->ndim; axis++) pixels *= (double)target->shape[axis];
    const double bytes = pixels * (double)skerry_type_size(target->type);
    if (!pixels || !options->leaves || !options->leaves(options->owner, pixels, bytes))
        return take_stored_elements(in, target, offset, swapped);
    if (!admit(in, false) || !require_bytes(in, offset, bytes)) return false;
    target->stored = (stored_elements){fopen(in->path, "re"), (int64_t)offset, swapped};
    return target->stored.file || FAIL("%s", strerror(errno));
}

void note_extra_bytes(const file_reading *in, size_t end) {
    if (end < in->size)
        add_note(in->picture, NOTE_EXTRA_BYTES,
                 "only the first %zu of its %zu bytes belong to the image", end, in->size);
}

bool choose_channel(const read_options *options, int64_t count, int *channel) {
    const channel_choice choice = options->channel;
    *channel = choice.kind == CHANNEL_NUMBER ? choice.number : 0;
    if (count > 1 && choice.kind != CHANNEL_NUMBER)
        return FAIL("it has %" PRId64 " channels; choose one with %s 0 to %" PRId64, count,
                    options->channel_option, count - 1);
    return *channel < count || FAIL("%s is %d, but its last channel is %" PRId64,
                                    options->channel_option, *channel, count - 1);
}
