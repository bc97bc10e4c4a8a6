// Finds the pairs of neighbouring pixels whose runs have to be joined, many words at a time. Pairs
// that other pairs imply are left out, which in most images leaves about one for each run.
#pragma once

#include "runs/cpu/pack.h"

// Some of a chunk's pixels, each of which is to be joined to the one `distance` before it.
typedef struct {
    _Alignas(64) sk_mask pixels[SK_CHUNK_WORDS];
    sk_mask busy; // has a bit for every word that counts; the other words may hold anything
    int64_t distance;
} links;

// A chunk, and the pixels that its links may lead to.
typedef struct {
    const sk_image *image;
    sk_range chunk;
    int64_t first_target, end_target;
} scope;

// The bits of the pixels that lie `shift` after those of the words from `word` on.
SK_INLINE lanes lanes_at(const sk_mask *mask, int64_t word, int64_t shift) {
    const sk_mask *first = mask + word + (shift >> 6);
    if (__builtin_constant_p(shift) && !shift) return *(const lanes *)first;
    return shift_lanes(*(const lanes *)first, *(const lanes *)(first + 1), shift & 63);
}

SK_INLINE lanes starts_at(const sk_masks *masks, int64_t word, int64_t shift) {
    return lanes_at(masks->foreground, word, shift) & ~lanes_at(masks->joined[SK_X], word, shift);
}

// Sets the lanes from word `i` of the chunk on, and returns their part of `busy`.
SK_INLINE sk_mask put_lanes(links *found, int64_t i, lanes pixels) {
    *(lanes *)&found->pixels[i] = pixels;
    return nonzero_lanes(pixels) << i;
}

// Returns how many there are.
SK_INLINE uint32_t list_links(sk_pixel_list list, const links *found) {
    uint32_t count = 0;
    FOR_EACH_BUSY(i, found->busy) count += list_pixels(list + count, found->pixels[i], i);
    return count;
}

// The lanes from word `i` of the chunk on, with 0 for those that do not count.
SK_INLINE lanes busy_lanes(const links *found, int64_t i) {
    return keep_lanes(*(const lanes *)&found->pixels[i], found->busy >> i);
}

// Starts an empty set. False if no pixel of the chunk has a target at that distance.
SK_INLINE bool begin_links(links *found, const scope *in, int64_t distance) {
    found->busy = 0;
    found->distance = distance;
    return in->chunk.end * SK_WORD_PIXELS - distance > in->first_target &&
           in->chunk.first * SK_WORD_PIXELS - distance < in->end_target;
}

// Drops the links whose targets are out of scope.
static void clip_links(links *found, const scope *in) {
    const int64_t words = in->chunk.end - in->chunk.first;
    const int64_t origin = in->chunk.first * SK_WORD_PIXELS - found->distance;
    const int64_t first = in->first_target - origin, end = in->end_target - origin;
    found->busy &= sk_first_pixels(words);
    if (first > 0) {
        found->busy &= ~sk_first_pixels(first / SK_WORD_PIXELS);
        found->pixels[first / SK_WORD_PIXELS] &= ~sk_first_pixels(first % SK_WORD_PIXELS);
    }
    if (end < words * SK_WORD_PIXELS) {
        found->busy &= sk_first_pixels(end / SK_WORD_PIXELS + 1);
        found->pixels[end / SK_WORD_PIXELS] &= sk_first_pixels(end % SK_WORD_PIXELS);
    }
}

// Sets the links to `expression`, which gives the lanes from `word` on.
#define FILL_LINKS(found, in, expression)                                                          \
    do {                                                                                           \
        const sk_range filled = (in)->chunk;                                                       \
        sk_mask busy = 0;                                                                          \
        for (int64_t word = filled.first; word < filled.end; word += LANES)                        \
            busy |= put_lanes(found, word - filled.first, expression);                             \
        (found)->busy = busy;                                                                      \
        clip_links(found, in);                                                                     \
    } while (0)

// Drops the links between pixels of different values.
static void keep_equal(links *found, const scope *in) {
    const sk_image *image = in->image;
    sk_mask busy = 0;
    FOR_EACH_BUSY(i, found->busy) {
        found->pixels[i] &= equal_to_earlier(image, in->chunk.first + (int64_t)i, found->distance,
                                             image->labelling->input_size);
        busy |= (sk_mask)(found->pixels[i] != 0) << i;
    }
    found->busy = busy;
}

// Pixels, `shift` further on, that equal the foreground pixel a step before them along an axis.
SK_INLINE lanes joined_along(const sk_masks *masks, int axis, int64_t word, int64_t shift,
                             bool by_value) {
    return lanes_at(by_value ? masks->joined[axis] : masks->foreground, word, shift) &
           lanes_at(masks->foreground, word, shift - masks->steps[axis]);
}

// Pixels that continue a run, and whose target does too.
SK_INLINE lanes both_continue(const sk_masks *masks, int64_t word, int64_t distance) {
    return lanes_at(masks->joined[SK_X], word, 0) & lanes_at(masks->joined[SK_X], word, -distance);
}

SK_INLINE lanes joined_up(const sk_masks *masks, int64_t word, bool by_value) {
    const lanes joined = joined_along(masks, SK_Y, word, 0, by_value);
    return masks->firsts[SK_Y] ? joined & ~lanes_at(masks->firsts[SK_Y], word, 0) : joined;
}

// One link to the row above for each stretch over which two runs overlap, at its first pixel.
SK_INLINE void find_links_up(links *found, const scope *in, bool by_value) {
    const sk_masks masks = in->image->masks;
    const int64_t row = masks.steps[SK_Y];
    if (begin_links(found, in, row))
        FILL_LINKS(found, in,
                   joined_up(&masks, word, by_value) & ~both_continue(&masks, word, row));
}

// The same for the plane behind. A stretch needs no link if one of its pixels is covered: joined
// upward in both planes, so that the rows above have made the link. As in sk_next_stop, a carry
// takes each link along its stretch, to the first covered pixel or else the last.
SK_INLINE lanes links_behind(const sk_masks *masks, int64_t word, bool by_value) {
    const int64_t plane = masks->steps[SK_Z];
    const lanes overlap = joined_along(masks, SK_Z, word, 0, by_value);
    const lanes continuing = overlap & both_continue(masks, word, plane);
    const lanes covered =
        joined_up(masks, word, by_value) & joined_along(masks, SK_Y, word, -plane, by_value);
    const lanes stops = ~(continuing >> 1) | covered;
    return (~stops + (overlap & ~continuing)) & stops & ~covered;
}

SK_INLINE void find_links_behind(links *found, const scope *in, bool by_value) {
    const sk_masks masks = in->image->masks;
    if (begin_links(found, in, masks.steps[SK_Z]))
        FILL_LINKS(found, in, links_behind(&masks, word, by_value));
}

// How far a target is from its pixel along each axis.
typedef struct {
    int64_t along[SK_X + 1];
} move;

SK_INLINE int64_t distance_of(const sk_masks *masks, move to) {
    return -(to.along[SK_Z] * masks->steps[SK_Z] + to.along[SK_Y] * masks->steps[SK_Y] +
             to.along[SK_X]);
}

// Diagonal neighbours need a link only if neither is joined to a pixel between them.
SK_INLINE lanes diagonal_links(const sk_masks *masks, int64_t word, move to, bool by_value) {
    const int64_t target = -distance_of(masks, to);
    const bool is_corner = to.along[SK_Z] && to.along[SK_Y] && to.along[SK_X];
    lanes found = lanes_at(masks->foreground, word, 0) & lanes_at(masks->foreground, word, target);
#pragma GCC unroll 3
    for (int axis = SK_Z; axis <= SK_X; axis++) {
        if (!to.along[axis]) continue;
        const int64_t step = masks->steps[axis];
        const bool back = to.along[axis] < 0;
        if (axis != SK_Z && masks->firsts[axis])
            found &= ~lanes_at(masks->firsts[axis], word, back ? 0 : target);
        if (by_value) {
            found &= ~lanes_at(masks->joined[axis], word, back ? 0 : step) &
                     ~lanes_at(masks->joined[axis], word, back ? target + step : target);
            continue;
        }
        found &= ~lanes_at(masks->foreground, word, back ? -step : step);
        if (is_corner)
            found &= ~lanes_at(masks->foreground, word, back ? target + step : target - step);
    }
    return found;
}

// Pixels, `shift` further on, that have a foreground neighbour up and to the left.
SK_INLINE lanes has_upper_left(const sk_masks *masks, int64_t word, int64_t shift) {
    const lanes found = lanes_at(masks->foreground, word, shift - masks->steps[SK_Y] - 1) &
                        ~lanes_at(masks->firsts[SK_X], word, shift);
    return masks->firsts[SK_Y] ? found & ~lanes_at(masks->firsts[SK_Y], word, shift) : found;
}

// Where diagonal links abound, as on a checkerboard, most are implied: if both pixels are joined
// to their neighbours up and to the left, then those have the same link.
static void drop_repeated(links *found, const scope *in) {
    const sk_masks masks = in->image->masks;
    const int64_t distance = found->distance, slant = masks.steps[SK_Y] + 1;
    links repeated;
    if (!begin_links(&repeated, in, distance + slant)) return;
    FILL_LINKS(&repeated, in,
               busy_lanes(found, word - in->chunk.first) & has_upper_left(&masks, word, 0) &
                   has_upper_left(&masks, word, -distance));
    if (in->image->compares) {
        keep_equal(&repeated, in);
        repeated.distance = slant;
        keep_equal(&repeated, in);
    }
    FILL_LINKS(found, in,
               busy_lanes(found, word - in->chunk.first) &
                   ~busy_lanes(&repeated, word - in->chunk.first));
}

SK_INLINE void find_diagonal_links(links *found, const scope *in, int z, int y, int x,
                                   bool by_value) {
    const sk_masks masks = in->image->masks;
    const move to = {{0, z, y, x}};
    if (!begin_links(found, in, distance_of(&masks, to))) return;
    FILL_LINKS(found, in, diagonal_links(&masks, word, to, by_value));
    if (by_value) keep_equal(found, in);
    if ((z || x > 0) && count_bits(found->busy) > SK_CHUNK_WORDS / 4) drop_repeated(found, in);
}
