// Compares a cleaned image with its input. Most of it is unchanged, and memcmp passes over that.
#include "images/compare.h"

#include "images/compute.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { HEAVY_LOSS_DIVISOR = 10 };
enum { LARGE_BLOCK = 4096, SMALL_BLOCK = 64, MASK_CHUNK = 1 << 22 }; // pixels

// Keeps the worst losses in order.
static void note_loss(image_changes *changes, double value, int64_t lost, int64_t pixels) {
    if (HEAVY_LOSS_DIVISOR * lost <= pixels) return;
    const class_loss loss = {value, (double)lost / (double)pixels};
    int place = MIN(changes->heavy_losses, MOST_NAMED_LOSSES);
    for (; place > 0 && changes->worst[place - 1].share < loss.share; place--)
        if (place < MOST_NAMED_LOSSES) changes->worst[place] = changes->worst[place - 1];
    if (place < MOST_NAMED_LOSSES) changes->worst[place] = loss;
    changes->heavy_losses++;
}

// ---- Images of classes ----

enum { SLOT_BITS = 10, SLOTS = 1 << SLOT_BITS, MOST_CLASSES = SLOTS / 2 };

typedef struct {
    uint64_t bits;
    double value;
    int64_t lost, pixels; // the slot is empty while none is lost
} class_tally;

typedef struct {
    job_image *image;
    const uint8_t *before, *after;
    size_t size; // of an element
    double background;
    int classes;
    class_tally slots[SLOTS];
} comparison;

static class_tally *find_class(comparison *self, uint64_t bits) {
    size_t slot = bits * 0x9e3779b97f4a7c15u >> (64 - SLOT_BITS);
    while (self->slots[slot].lost && self->slots[slot].bits != bits) slot = (slot + 1) % SLOTS;
    return &self->slots[slot];
}

static bool is_class(const comparison *self, double value) {
    return value != self->background && !isnan(value);
}

// A dropped component inside a hole is both removed and filled.
static void tally_change(comparison *self, int64_t at) {
    image_changes *changes = &self->image->changes;
    double before, after;
    load_doubles(&before, self->before, self->image->input.type, at, 1);
    load_doubles(&after, self->after, self->image->input.type, at, 1);
    changes->filled += is_class(self, after);
    if (!is_class(self, before)) return;
    changes->removed++;
    const uint64_t bits = bits_at(self->before, self->size, at);
    class_tally *tally = find_class(self, bits);
    if (tally->lost) {
        tally->lost++;
    } else if (self->classes < MOST_CLASSES) {
        *tally = (class_tally){bits, before, .lost = 1};
        self->classes++;
    } else {
        changes->too_many_classes = true;
    }
}

static bool differ(const comparison *self, int64_t first, int64_t end) {
    const size_t offset = first * self->size;
    return memcmp(self->before + offset, self->after + offset, (end - first) * self->size) != 0;
}

static void tally_changes(comparison *self, int64_t first, int64_t end) {
    for (int64_t start = first; start < end; start += SMALL_BLOCK) {
        const int64_t stop = MIN(start + SMALL_BLOCK, end);
        if (!differ(self, start, stop)) continue;
        for (int64_t at = start; at < stop; at++)
            if (bits_at(self->before, self->size, at) != bits_at(self->after, self->size, at))
                tally_change(self, at);
    }
}

static bool is_uniform(const comparison *self, int64_t first, int64_t end) {
    const uint8_t *start = self->before + first * self->size;
    return !memcmp(start, start + self->size, (end - first - 1) * self->size);
}

// Gives 1 if these pixels show that the class's loss is no heavy one, and otherwise 0.
static int count_run(comparison *self, int64_t first, int64_t length) {
    class_tally *tally = find_class(self, bits_at(self->before, self->size, first));
    if (tally->pixels >= HEAVY_LOSS_DIVISOR * tally->lost) return 0;
    tally->pixels += length;
    return tally->pixels >= HEAVY_LOSS_DIVISOR * tally->lost;
}

// Counts the pixels of the classes that lost any, but only until that loss is known to be light.
static void count_classes(comparison *self, int64_t pixels) {
    int undecided = self->classes;
    for (int64_t at = 0, end; undecided && at < pixels; at = end) {
        end = MIN(at + LARGE_BLOCK, pixels);
        if (is_uniform(self, at, end)) {
            undecided -= count_run(self, at, end - at);
            continue;
        }
        for (int64_t start = at, stop; start < end; start = stop) {
            const uint64_t bits = bits_at(self->before, self->size, start);
            stop = MIN(start + SMALL_BLOCK, end);
            if (!is_uniform(self, start, stop))
                for (stop = start + 1;
                     stop < end && bits_at(self->before, self->size, stop) == bits;)
                    stop++;
            undecided -= count_run(self, start, stop - start);
        }
    }
}

static void compare_classes(job_image *image, double background) {
    const skerry_type type = image->input.type;
    comparison self = {image, image->input.data, image->output.data, skerry_type_size(type),
                       type == SKERRY_FLOAT32 ? (float)background : background};
    const int64_t pixels = image_pixels(image);
    for (int64_t first = 0; first < pixels; first += LARGE_BLOCK) {
        const int64_t end = MIN(first + LARGE_BLOCK, pixels);
        if (differ(&self, first, end)) tally_changes(&self, first, end);
    }
    count_classes(&self, pixels);
    for (const class_tally *tally = self.slots; self.classes && tally < self.slots + SLOTS; tally++)
        note_loss(&image->changes, tally->value, tally->lost, tally->pixels);
}

// ---- Masks ----

// Each byte is 0 or 1. Sums of one byte let the compiler work on many pixels at once.
static int64_t count_only_in(const uint8_t *mask, const uint8_t *other, int64_t count) {
    int64_t total = 0;
    for (int64_t first = 0; first < count; first += 2 * SMALL_BLOCK) {
        uint8_t sum = 0;
        for (int64_t i = first; i < MIN(first + 2 * SMALL_BLOCK, count); i++)
            sum += mask[i] & ~(other ? other[i] : 0);
        total += sum;
    }
    return total;
}

// The mask before cleaning is what the library gives when it is asked to drop and fill nothing.
static bool compare_masks(skerry_context *context, const settings *asked, job_image *image,
                          int threads) {
    const skerry_clean_options nothing = {foreground_rule(asked, image, threads)};
    image_changes *changes = &image->changes;
    const int64_t pixels = image_pixels(image);
    uint8_t *before = allocate(MIN(pixels, MASK_CHUNK), 1);
    bool done = before != NULL;
    int64_t foreground = 0;
    for (int64_t first = 0; done && first < pixels; first += MASK_CHUNK) {
        const int64_t count = MIN(pixels - first, MASK_CHUNK);
        const skerry_array input = stretch_of(&image->input, first, &count);
        const skerry_array mask = {before, SKERRY_BOOL, 1, &count};
        done = explain_status(skerry_clean(context, &input, &mask, 1, &nothing), asked, image);
        if (!done) break;
        const uint8_t *after = (const uint8_t *)image->output.data + first;
        foreground += count_only_in(before, NULL, count);
        changes->removed += count_only_in(before, after, count);
        changes->filled += count_only_in(after, before, count);
    }
    note_loss(changes, 1, changes->removed, foreground);
    free(before);
    return done;
}

bool compare_cleaned(skerry_context *context, const settings *asked, job_image *image,
                     int threads) {
    image->changes = (image_changes){0};
    if (!is_by_value(asked)) return compare_masks(context, asked, image, threads);
    compare_classes(image, scalar_value(foreground_rule(asked, image, threads).background));
    return true;
}
