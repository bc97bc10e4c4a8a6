// Compares an output with its input. Most of it is unchanged, and memcmp passes over that.
#include "commands/changes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// For functions that are compiled anew for each size of an element.
#define SIZED static inline __attribute__((always_inline))

enum { BYTE_SUM_PIXELS = 128, BLOCK = 4096, MASK_CHUNK = 1 << 22 }; // pixels

static bool is_heavy(int64_t lost, int64_t pixels) { return 10 * lost > pixels; }

// Keeps the worst losses in order.
static void note_loss(image_changes *changes, double value, int64_t lost, int64_t pixels) {
    if (!is_heavy(lost, pixels)) return;
    const class_loss loss = {value, (double)lost / (double)pixels};
    int place = MIN(changes->heavy_losses, MOST_NAMED_LOSSES);
    for (; place > 0 && changes->worst[place - 1].share < loss.share; place--)
        if (place < MOST_NAMED_LOSSES) changes->worst[place] = changes->worst[place - 1];
    if (place < MOST_NAMED_LOSSES) changes->worst[place] = loss;
    changes->heavy_losses++;
}

// Sums of one byte let the compiler work on many pixels at once.
SIZED int64_t count_unequal(const void *before, const void *after, size_t size, int64_t count) {
    int64_t total = 0;
    for (int64_t first = 0; first < count; first += BYTE_SUM_PIXELS) {
        uint8_t sum = 0;
        for (int64_t i = first; i < MIN(first + BYTE_SUM_PIXELS, count); i++)
            sum += bits_at(before, size, i) != bits_at(after, size, i);
        total += sum;
    }
    return total;
}

int64_t count_changed(const job_image *image, const void *before) {
    const void *after = image->output.data;
    const int64_t pixels = image_pixels(image);
    switch (skerry_type_size(image->output.type)) {
    case 1: return count_unequal(before, after, 1, pixels);
    case 2: return count_unequal(before, after, 2, pixels);
    case 4: return count_unequal(before, after, 4, pixels);
    default: return count_unequal(before, after, 8, pixels);
    }
}

// ---- Images of classes ----

enum { SLOT_BITS = 10, SLOTS = 1 << SLOT_BITS, MOST_CLASSES = SLOTS / 2, FEW_CLASS_BYTES = 16 };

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
    int class_count;
    class_tally *classes[MOST_CLASSES]; // whose loss may be heavy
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

// Counts `pixels` that changed as the one at `at` did. A dropped component inside a hole is both
// removed and filled.
static void tally_change(comparison *self, int64_t at, int64_t pixels) {
    image_changes *changes = &self->image->changes;
    double before, after;
    load_doubles(&before, self->before, self->image->input.type, at, 1);
    load_doubles(&after, self->after, self->image->input.type, at, 1);
    if (is_class(self, after)) changes->filled += pixels;
    if (!is_class(self, before)) return;
    changes->removed += pixels;
    const uint64_t bits = bits_at(self->before, self->size, at);
    class_tally *tally = find_class(self, bits);
    if (tally->lost) {
        tally->lost += pixels;
    } else if (self->class_count < MOST_CLASSES) {
        *tally = (class_tally){bits, before, .lost = pixels};
        self->classes[self->class_count++] = tally;
    } else {
        changes->too_many_classes = true;
    }
}

// Pixels that follow each other mostly change alike, and are tallied together.
SIZED void tally_changes(comparison *self, size_t size, int64_t first, int64_t end) {
    enum { GROUP = 16 };
    const uint8_t *before = self->before, *after = self->after;
    int64_t model = first, alike = 0;
    for (int64_t group = first; group < end; group += GROUP) {
        if (group + GROUP <= end &&
            !memcmp(before + group * size, after + group * size, GROUP * size))
            continue;
        unsigned changed = 0;
        for (int i = 0; i < MIN(GROUP, end - group); i++)
            changed |=
                (unsigned)(bits_at(before, size, group + i) != bits_at(after, size, group + i))
                << i;
        for (; changed; changed &= changed - 1, alike++) {
            const int64_t at = group + __builtin_ctz(changed);
            if (bits_at(before, size, at) == bits_at(before, size, model) &&
                bits_at(after, size, at) == bits_at(after, size, model))
                continue;
            if (alike) tally_change(self, model, alike);
            model = at;
            alike = 0;
        }
    }
    tally_change(self, model, alike);
}

SIZED int64_t count_equal(const uint8_t *data, size_t size, int64_t count, uint64_t bits) {
    int64_t total = 0;
    for (int64_t first = 0; first < count; first += BYTE_SUM_PIXELS) {
        uint8_t sum = 0;
        for (int64_t i = first; i < MIN(first + BYTE_SUM_PIXELS, count); i++)
            sum += bits_at(data, size, i) == (bits & UINT64_MAX >> (64 - 8 * size));
        total += sum;
    }
    return total;
}

// A pass over the block for each of a few classes is quicker than looking up each run.
SIZED void count_classes(comparison *self, size_t size, const uint8_t *block, int64_t count) {
    if (!memcmp(block, block + size, (count - 1) * size)) {
        find_class(self, bits_at(block, size, 0))->pixels += count;
    } else if (self->class_count * size <= FEW_CLASS_BYTES) {
        for (int i = 0; i < self->class_count; i++)
            self->classes[i]->pixels += count_equal(block, size, count, self->classes[i]->bits);
    } else {
        for (int64_t run = 0, end = 1; run < count; run = end++) {
            while (end < count && bits_at(block, size, end) == bits_at(block, size, run)) end++;
            find_class(self, bits_at(block, size, run))->pixels += end - run;
        }
    }
}

// Forgets the classes that have shown enough pixels for their loss to be light.
static void drop_light_losses(comparison *self) {
    for (int i = self->class_count - 1; i >= 0; i--)
        if (!is_heavy(self->classes[i]->lost, self->classes[i]->pixels))
            self->classes[i] = self->classes[--self->class_count];
}

SIZED void compare_blocks(comparison *self, size_t size) {
    const int64_t pixels = image_pixels(self->image);
    for (int64_t first = 0; first < pixels; first += BLOCK) {
        const int64_t count = MIN(pixels - first, BLOCK);
        if (memcmp(self->before + first * size, self->after + first * size, count * size) != 0)
            tally_changes(self, size, first, first + count);
    }
    for (int64_t first = 0; self->class_count && first < pixels; first += BLOCK) {
        count_classes(self, size, self->before + first * size, MIN(pixels - first, BLOCK));
        drop_light_losses(self);
    }
}

static void compare_classes(job_image *image, double background) {
    const skerry_type type = image->input.type;
    comparison self = {image, image->input.data, image->output.data, skerry_type_size(type),
                       type == SKERRY_FLOAT32 ? (float)background : background};
    switch (self.size) {
    case 1: compare_blocks(&self, 1); break;
    case 2: compare_blocks(&self, 2); break;
    case 4: compare_blocks(&self, 4); break;
    default: compare_blocks(&self, 8);
    }
    for (int i = 0; i < self.class_count; i++)
        note_loss(&image->changes, self.classes[i]->value, self.classes[i]->lost,
                  self.classes[i]->pixels);
}

// ---- Masks ----

static bool compare_masks(skerry_context *context, const settings *asked, job_image *image,
                          int threads) {
    image_changes *changes = &image->changes;
    const int64_t pixels = image_pixels(image);
    uint8_t *before = allocate(MIN(pixels, MASK_CHUNK), 1);
    bool done = before != NULL;
    int64_t foreground = 0;
    for (int64_t first = 0; done && first < pixels; first += MASK_CHUNK) {
        const int64_t count = MIN(pixels - first, MASK_CHUNK);
        const skerry_array input = stretch_of(&image->input, first, &count);
        done = make_mask(context, foreground_rule(asked, image, threads), &input, before);
        if (!done) break;
        const uint8_t *after = (const uint8_t *)image->output.data + first;
        const int64_t had = count_equal(before, 1, count, 1);
        // Each changed pixel was removed or filled, and their difference is the growth.
        const int64_t growth = count_equal(after, 1, count, 1) - had;
        const int64_t changed = count_unequal(before, after, 1, count);
        changes->removed += (changed - growth) / 2;
        changes->filled += (changed + growth) / 2;
        foreground += had;
    }
    note_loss(changes, 1, changes->removed, foreground);
    free(before);
    return done;
}

bool compare_cleaned(skerry_context *context, const settings *asked, job_image *image,
                     int threads) {
    image->changes = (image_changes){0};
    if (!is_by_value(asked)) return compare_masks(context, asked, image, threads);
    compare_classes(image, scalar_value(image->background));
    return true;
}
