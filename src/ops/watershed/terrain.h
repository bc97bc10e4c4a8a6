// A batch as both back ends flood it. Its pixels are numbered in C order, through all its images.
#pragma once

#include "core/bits.h"
#include "core/divisor.h"
#include "core/memory.h"
#include "image/batch.h"
#include "ops/watershed/parameters.h"

// A pixel's parent is SK_NO_ID outside the mask, and this until it is known.
#define SK_PENDING (SK_NO_ID - 1)

// Vectors reach this far beyond the keys.
enum { SK_MARGIN_BYTES = 512 };

// Neighbour n lies n / 9 - 1 planes, n / 3 % 3 - 1 rows and n % 3 - 1 columns away.
enum {
    SK_ALL_NEIGHBOURS = (1 << 27) - 1 - (1 << 13),
    SK_PLANE_NEIGHBOURS = SK_ALL_NEIGHBOURS & 511 << 9,
    SK_PLANE_FACES = 0xaa << 9
};

// Calls `function(..., neighbours)` with the usual ones as constants.
#define SK_WITH_CONSTANT_NEIGHBOURS(t, function, ...)                                              \
    ((t)->neighbours == SK_PLANE_NEIGHBOURS ? function(__VA_ARGS__, SK_PLANE_NEIGHBOURS)           \
     : (t)->neighbours == SK_PLANE_FACES    ? function(__VA_ARGS__, SK_PLANE_FACES)                \
     : (t)->neighbours == SK_ALL_NEIGHBOURS ? function(__VA_ARGS__, SK_ALL_NEIGHBOURS)             \
                                            : function(__VA_ARGS__, (t)->neighbours))

typedef struct {
    sk_u64 counts[3]; // of the plateaus' last, present and next levels
    sk_u64 first, level;
    uint32_t flags[3];
} sk_progress;

typedef struct {
    sk_image_batch batch;
    sk_flooding asked;
    uint64_t pixels, words;
    sk_divisor lengths[SK_X + 1];
    uint32_t neighbours; // a bit for each one that counts
    uint32_t dense;      // a bit for each operand that is one block of memory in C order

    // For distances: a key is a cost. Pixels of different values that touch have at most the `rim`,
    // which is 0 if there are none.
    double root_unit;
    uint64_t rim;
    sk_u64 *values_seen; // on a GPU, which finds out whether there are any only as it goes

    void *keys; // greater is lower; 0 outside the mask
    uint32_t key_size;
    void *parent;
    // A plateau pixel's level. Then a saddle's groups, and a root's lowest pass or where that
    // leads.
    void *passes;
    void *queue; // the plateaus' pixels, level by level

    // A bit for each pixel.
    uint32_t *inside;  // for distances, `descend` sets it where the keys are not 0
    uint32_t *marked;  // NULL without markers
    uint32_t *active;  // pixels with no lower neighbour; then the roots that may still join others
    uint32_t *saddles; // pixels that may be a pass
    uint32_t *distant; // on a GPU: pixels that do not point to their root yet
    sk_progress *progress;

    // On the CPU.
    bool is_alone; // only one thread works on it
    void *steps;   // to each neighbour, for each side that a pixel can lie on
} sk_terrain;

// ---- Memory that threads share. Every race leaves one of several values that would all do. ----

#ifdef SK_KERNEL_CODE
#define sk_load_near(address) (race_point(), *(address)) // may be as old as the last barrier
#define sk_load_shared(address) load_fresh(address)
#define sk_store_shared(address, value) (*(address) = (value))
#define sk_swap_if(t, address, expected, value) atomic_swap_if(address, expected, value)
#else
#define sk_load_near(address) __atomic_load_n(address, __ATOMIC_RELAXED)
#define sk_load_shared(address) __atomic_load_n(address, __ATOMIC_RELAXED)
#define sk_store_shared(address, value) __atomic_store_n(address, value, __ATOMIC_RELAXED)
#define sk_swap_if(t, address, expected, value) sk_swap_on_host(t, address, expected, value)
SK_INLINE sk_id sk_swap_on_host(const sk_terrain *t, sk_id *address, sk_id expected, sk_id value) {
    if (!t->is_alone) return __sync_val_compare_and_swap(address, expected, value);
    const sk_id held = *address;
    *address = held == expected ? value : held;
    return held;
}
#endif

SK_INLINE sk_id *sk_parent(const sk_terrain *t, sk_id p) { return (sk_id *)t->parent + p; }
SK_INLINE sk_id *sk_pass(const sk_terrain *t, sk_id p) { return (sk_id *)t->passes + p; }
SK_INLINE bool sk_is_set(const uint32_t *bits, sk_id p) { return bits[p / 32] >> p % 32 & 1; }
SK_INLINE bool sk_is_marker(const sk_terrain *t, sk_id p) {
    return t->marked && sk_is_set(t->marked, p);
}

SK_INLINE uint64_t sk_sized_key(const sk_terrain *t, sk_id p, uint32_t size) {
    return size == 4 ? ((const uint32_t *)t->keys)[p] : ((const uint64_t *)t->keys)[p];
}

SK_INLINE uint64_t sk_key_of(const sk_terrain *t, sk_id p) {
    return sk_sized_key(t, p, t->key_size);
}

// Of two equal heights, the earlier pixel counts as lower.
SK_INLINE bool sk_lies_below(uint64_t key, sk_id p, uint64_t other_key, sk_id other) {
    return (key > other_key) | ((key == other_key) & (p < other));
}

SK_INLINE bool sk_is_lower(const sk_terrain *t, sk_id p, sk_id q) {
    return sk_lies_below(sk_key_of(t, p), p, sk_key_of(t, q), q);
}

// ---- Places ----

typedef struct {
    sk_id at[SK_X + 1];
} sk_place_of_pixel;

SK_INLINE sk_place_of_pixel sk_locate_pixel(const sk_terrain *t, sk_id p) {
    const sk_id row = sk_divide(p, &t->lengths[SK_X]), plane = sk_divide(row, &t->lengths[SK_Y]),
                image = t->batch.depth > 1 ? sk_divide(plane, &t->lengths[SK_Z]) : plane;
    const sk_place_of_pixel place = {{image, plane - image * (sk_id)t->batch.depth,
                                      row - plane * (sk_id)t->batch.height,
                                      p - row * (sk_id)t->batch.width}};
    return place;
}

SK_INLINE char *sk_element_of(const sk_terrain *t, int operand, sk_id p) {
    const sk_view *view = &t->batch.views[operand];
    if (t->dense >> operand & 1) return view->data + (uint64_t)p * t->asked.kinds[operand].size;
    const sk_place_of_pixel place = sk_locate_pixel(t, p);
    return sk_row_address(view, place.at[SK_IMAGE], place.at[SK_Z], place.at[SK_Y]) +
           (int64_t)place.at[SK_X] * view->strides[SK_X];
}

SK_INLINE uint64_t sk_bits_of(const sk_terrain *t, int operand, sk_id p) {
    return sk_load_bits(sk_element_of(t, operand, p), t->asked.kinds[operand].size);
}

// The steps to a pixel's neighbours along each axis. One that would leave the image is 0, and so
// leads to the pixel itself or to another of its neighbours.
typedef struct {
    sk_id back[SK_X + 1], on[SK_X + 1];
} sk_steps;

SK_INLINE sk_steps sk_steps_from(const sk_terrain *t, const sk_place_of_pixel *place) {
    sk_steps steps = {{0, 0, 0, 0}, {0, 0, 0, 0}};
    sk_id step = 1;
    SK_UNROLLED
    for (int axis = SK_X; axis >= SK_Z; axis--) {
        const sk_id last = (sk_id)t->lengths[axis].value - 1,
                    across = sk_wraps(&t->batch, axis) ? last * step : 0;
        steps.back[axis] = place->at[axis] ? 0 - step : across;
        steps.on[axis] = place->at[axis] < last ? step : 0 - across;
        step *= last + 1;
    }
    return steps;
}

SK_INLINE sk_id sk_step(const sk_steps *steps, int axis, uint32_t way) {
    return way == 0 ? steps->back[axis] : way == 2 ? steps->on[axis] : 0;
}

SK_INLINE sk_id sk_step_to(const sk_steps *steps, uint32_t n) {
    return sk_step(steps, SK_Z, n / 9) + sk_step(steps, SK_Y, n / 3 % 3) +
           sk_step(steps, SK_X, n % 3);
}

// A GPU works each step out, and the CPU looks it up.
#ifdef SK_KERNEL_CODE
typedef struct {
    sk_id own;
    sk_steps steps;
} sk_around;

SK_INLINE sk_around sk_look_around(const sk_terrain *t, sk_id p) {
    const sk_place_of_pixel place = sk_locate_pixel(t, p);
    const sk_around a = {p, sk_steps_from(t, &place)};
    return a;
}

SK_INLINE sk_id sk_neighbour_at(const sk_around *a, uint32_t n) {
    return a->own + sk_step_to(&a->steps, n);
}
#else
typedef struct {
    sk_id own;
    const sk_id *steps;
} sk_around;

// Along each axis, a pixel is the first, an inner one, or the last.
enum { SK_SIDES = 27 };

SK_INLINE uint32_t sk_side_along(const sk_terrain *t, const sk_place_of_pixel *place, int axis) {
    return (place->at[axis] != 0) + (place->at[axis] == t->lengths[axis].value - 1);
}

SK_INLINE sk_around sk_look_around(const sk_terrain *t, sk_id p) {
    const sk_place_of_pixel place = sk_locate_pixel(t, p);
    const uint32_t side = (t->batch.depth > 1 ? 9 * sk_side_along(t, &place, SK_Z) : 9) +
                          3 * sk_side_along(t, &place, SK_Y) + sk_side_along(t, &place, SK_X);
    return (sk_around){p, (const sk_id *)t->steps + 27 * side};
}

SK_INLINE sk_id sk_neighbour_at(const sk_around *a, uint32_t n) { return a->own + a->steps[n]; }
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a statement

// Runs a statement for each neighbour `n` among the constant `wanted`, in the planes that have any
// that are `counted`. It may also run for those that are not, but never branches between them.
#define SK_FOR_NEARBY(n, counted, wanted, statement)                                               \
    SK_UNROLLED                                                                                    \
    for (uint32_t first = 0; first < 27; first += 9)                                               \
        if (((counted) & (wanted)) >> first & 511) {                                               \
            SK_UNROLLED                                                                            \
            for (uint32_t n = first; n < first + 9; n++)                                           \
                if ((wanted) >> n & 1) statement;                                                  \
        }

// Loops over the neighbours `q` whose bits are set in `mask`.
#define SK_FOR_NEIGHBOURS(q, around, mask)                                                         \
    for (sk_id rest = (mask), q;                                                                   \
         rest && (q = sk_neighbour_at(around, sk_lowest_bit((uint32_t)rest)), true);               \
         rest &= rest - 1)

// NOLINTEND(bugprone-macro-parentheses)

SK_INLINE uint64_t sk_value_of(const sk_terrain *t, sk_id p) {
    const sk_element_kind *kind = &t->asked.kinds[SK_INPUT];
    return sk_key(&kind->type, sk_canonical(&kind->type, sk_bits_of(t, SK_INPUT, p)), kind->size);
}

// Pixels of different values are no neighbours.
SK_INLINE bool sk_are_linked(const sk_terrain *t, sk_id p, sk_id q) {
    return !t->rim || sk_key_of(t, p) > t->rim || sk_key_of(t, q) > t->rim ||
           sk_value_of(t, p) == sk_value_of(t, q);
}
