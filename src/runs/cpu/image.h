// One image as the CPU labels it: its masks, its forest of runs, and the strips that threads take.
//
// A mask has one bit for each pixel, in C order and with no gaps between rows. So a word can hold
// many narrow rows, and each kind of neighbour lies at one fixed distance.
//
// Another thread may rewrite the input meanwhile. So no step trusts two reads of a pixel to agree:
// only the foreground mask says which pixels are in runs.
#pragma once

#include "core/interrupt.h"
#include "image/plan.h"
#include "runs/forest.h"
#include "runs/labelling.h"

#include <stdatomic.h>
#include <string.h>

// Vector loads and stores reach this far past a strip's last run.
enum { SK_SPARE_RUNS = 96 };

// Work is done in chunks, so that temporaries stay in the first cache. One mask can say which of a
// chunk's words need attention.
enum { SK_CHUNK_WORDS = SK_WORD_PIXELS, SK_CHUNK_PIXELS = SK_CHUNK_WORDS * SK_WORD_PIXELS };

// Loops over runs check for an interrupt after so many.
enum { SK_CHECKED_RUNS = 1 << 20 };

enum { SK_NO_SAMPLE = -1, SK_SEVERAL_VALUES = -2 };

// Consecutive words.
typedef struct {
    int64_t first, end;
} sk_range;

// A range with runs of its own. A run that would reach into it from the one before is cut in two.
typedef struct {
    _Alignas(64) sk_range words;
    bool cuts_run;
    sk_id first_run, end_run;
    uint64_t roots;
    sk_id first_label;

    // Runs whose root is in an earlier strip get provisional labels above the image's count, so
    // that no two threads share a label. Entry j is the true label of `components + 1 + j`.
    sk_id *foreign;
    size_t foreign_count, foreign_capacity;
    size_t foreign_before; // how many the earlier strips have
    bool out_of_memory;
} sk_strip;

// The arrays are indexed by SK_Z, SK_Y and SK_X. Masks may be read a chunk and a row beyond either
// end, where their bits are arbitrary.
typedef struct {
    int64_t steps[SK_X + 1]; // the distance between neighbours along each axis
    sk_mask *foreground;
    // Foreground pixels that equal the one a step before. Along SK_X, these continue a run. The
    // other two are set only if values are compared, and ignore the image's borders.
    sk_mask *joined[SK_X + 1];
    sk_mask *firsts[SK_X + 1]; // pixels whose x is 0; in a volume, also those whose y is
    sk_id *before;             // for each word, the last run that starts before it
} sk_masks;

typedef struct sk_image {
    const sk_labelling *labelling;
    const sk_image_batch *batch;
    const struct sk_word_kernels *kernels;
    struct skerry_context *context;
    int64_t index; // within the batch
    int64_t pixels, words;
    double per_row, per_plane; // 1 / their pixels
    int threads;
    bool streaming;

    // Most images are masks, whatever their type, and those need no comparisons of neighbours. So
    // packing first assumes that what is not background has one value: that of a sample pixel.
    _Atomic int64_t *sample; // NULL unless that is being checked
    int64_t sampled;         // the pixel that passed it, if it is not negative
    bool samples_background; // the check is of what is not foreground, whatever the mode
    bool compares;           // whether neighbours have to be compared after all

    // The image in C order, with equal bits for equal values. It is the input or `copy`. Only
    // labelling by value needs it, so it may be NULL otherwise.
    const char *elements;
    char *copy;

    sk_masks masks;
    sk_id *parent; // for each run; its label, once the forest is resolved

    sk_strip *strips;
    size_t strip_count;
    size_t strip_parts; // into how many ranges a strip is cut, for steps that need no order
    sk_id components;
    size_t foreign_count;
    sk_id *relabel; // NULL, or what to paint for each label

    // What an output of bytes gets a 1 for. The foreground needs no components.
    enum { SK_MASK_LABELLED, SK_MASK_UNLABELLED, SK_MASK_FOREGROUND } mask;
} sk_image;

// Pixels of one chunk, counted from its start. Vector stores reach a word past the last.
typedef uint16_t sk_pixel_list[SK_CHUNK_PIXELS + SK_WORD_PIXELS];

// The runs of a chunk, cut off at its ends.
typedef struct {
    sk_pixel_list firsts, lasts;
} sk_run_list;

// The steps whose speed depends on the instruction set.
typedef struct sk_word_kernels {
    // Fills in all masks but `before`, unless the `sample` shows several values. The first pixel is
    // marked as joined if it would continue any run that ends before it.
    void (*pack)(const sk_image *image, sk_range words);
    // Fills in `before` for the strip's next chunk, and advances its `end_run`.
    void (*count_runs)(const sk_image *image, sk_strip *strip, sk_range chunk);
    // Counts a strip's runs, and joins those that touch within it.
    void (*link_strip)(const sk_image *image, sk_strip *strip);
    // Joins a strip's runs to those of the strip before.
    void (*link_seam)(const sk_image *image, sk_strip *strip);
    void (*link_periodic_borders)(const sk_image *image);
    // Replaces parents by labels from `run` on, with `*next` the next root's label. Stops at `end`,
    // or at a run whose parent is before the strip's `first`, and returns where.
    sk_id (*number_runs)(sk_id *parent, sk_id first, sk_id run, sk_id end, sk_id *next);
    // Sets the tallies of the components that reach a border to 1.
    void (*mark_border)(const sk_image *image, const sk_strip *strip, sk_id *marks);
    // Returns how many there are.
    uint32_t (*list_runs)(const sk_image *image, sk_range chunk, sk_run_list *list);
    // Writes labels, or the image's `mask`. The words are in one strip.
    void (*paint)(const sk_image *image, sk_range words);
} sk_word_kernels;

SK_INLINE sk_range sk_chunk_from(int64_t first, sk_range words) {
    return (sk_range){first, SK_MIN(first + SK_CHUNK_WORDS, words.end)};
}

// One chunk in many checks for an interrupt, which ends the loop.
SK_INLINE bool sk_goes_on(sk_range chunk, sk_range words) {
    enum { CHECKED_WORDS = 16 * SK_CHUNK_WORDS };
    const bool checks = (uint64_t)chunk.first % CHECKED_WORDS >= CHECKED_WORDS - SK_CHUNK_WORDS;
    return chunk.first < words.end && !(__builtin_expect(checks, false) && sk_check_interrupt());
}

#define SK_FOR_EACH_CHUNK(chunk, words)                                                            \
    for (sk_range(chunk) = sk_chunk_from((words).first, words); sk_goes_on(chunk, words);          \
         (chunk) = sk_chunk_from((chunk).end, words))

SK_INLINE int64_t sk_end_pixel(const sk_image *image, sk_range words) {
    return SK_MIN(words.end * SK_WORD_PIXELS, image->pixels);
}

SK_INLINE sk_mask sk_starts_in(const sk_masks *masks, uint64_t word) {
    return masks->foreground[word] & ~masks->joined[SK_X][word];
}

// The last run that starts at or before a pixel.
SK_INLINE sk_id sk_run_of(const sk_masks *masks, uint64_t pixel) {
    const uint64_t word = pixel / SK_WORD_PIXELS;
    return masks->before[word] + count_bits(sk_starts_in(masks, word) << (~pixel % SK_WORD_PIXELS));
}

// How far back a pixel's earliest neighbour can be, periodic borders aside.
SK_INLINE int64_t sk_reach_back(const sk_image_batch *batch) {
    return (batch->depth > 1 ? batch->height * batch->width : 0) +
           (batch->height > 1 ? batch->width : 0) + 1;
}

typedef struct {
    int64_t z, y, x;
} sk_point;

// Multiplying is quicker than dividing, and with the half added it is exact below 2^50 pixels.
SK_INLINE sk_point sk_locate(const sk_image *image, int64_t pixel) {
    const double middle = (double)pixel + 0.5;
    const int64_t row = (int64_t)(middle * image->per_row),
                  z = (int64_t)(middle * image->per_plane);
    return (sk_point){z, row - z * image->batch->height, pixel - row * image->batch->width};
}

SK_INLINE char *sk_address_of(const sk_image *image, const sk_view *view, sk_point at) {
    return sk_row_address(view, image->index, at.z, at.y) + at.x * view->strides[SK_X];
}

// Part `index` of `count` that are as equal as can be.
SK_INLINE sk_range sk_share_of(sk_range words, size_t index, size_t count) {
    if (count == 1) return words;
    const uint64_t length = words.end - words.first;
    return (sk_range){words.first + (int64_t)(length * index / count),
                      words.first + (int64_t)(length * (index + 1) / count)};
}

typedef void sk_strip_step(const sk_image *image, sk_strip *strip, void *argument);

// Runs a step on every strip, in parallel. It fails only if the call is interrupted.
skerry_status SK_SIZED(sk_for_each_strip)(const sk_image *image, sk_strip_step *step,
                                          void *argument);

// The same for steps that can take any range of words within a strip, and so use every thread.
typedef void sk_part_step(const sk_image *image, sk_range words);
skerry_status SK_SIZED(sk_for_each_part)(const sk_image *image, sk_part_step *step);

// The strips' parts are numbered in order.
sk_range SK_SIZED(sk_part_of)(const sk_image *image, size_t index);
