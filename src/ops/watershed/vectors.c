// The steps that words.h lists. This file is compiled for each instruction set and width of key,
// and with wide indices too.
#include "core/lanes.h"
#include "ops/watershed/words.h"

enum { WORD = 32 };

typedef LANES_OF(sk_id) ids;

#define TOP_BIT ((lane)((uint64_t)1 << (SK_LANE_BITS - 1)))
#define FOR_VECTORS(i) SK_UNROLLED for (uint32_t i = 0; (i) < WORD; (i) += LANES)

SK_INLINE uint32_t first_bits(uint32_t count) { return UINT32_MAX >> (WORD - count); }

// ---- Reading ----

// A word's elements where they are, or else gathered into `copy`.
SK_INLINE const char *elements_of(const sk_terrain *t, int operand, uint64_t word,
                                  uint64_t copy[WORD], uint32_t size) {
    const uint32_t count = sk_pixels_in_word(t, word);
    if (t->dense >> operand & 1 && count == WORD) return sk_element_of(t, operand, word * WORD);
    for (uint32_t i = 0; i < WORD; i++)
        sk_store_bits((char *)copy + i * size, size,
                      i < count ? sk_load_bits(sk_element_of(t, operand, word * WORD + i), size)
                                : 0);
    return (const char *)copy;
}

// Of an operand whose rule is that of sk_nonzero_rule.
SK_INLINE uint32_t nonzero_bits(const sk_terrain *t, int operand, uint64_t word, uint32_t size) {
    uint64_t copy[WORD];
    const char *elements = elements_of(t, operand, word, copy, size);
    const sk_rule *type = &t->asked.kinds[operand].type;
    uint32_t bits = 0;
    if (!type->infinity && size == sizeof(lane)) {
        FOR_VECTORS(i) bits |= bits_of(load(elements + i * size) == 0) << i;
        return ~bits;
    }
    _Alignas(SK_VECTOR_BYTES) uint8_t flags[WORD];
    for (uint32_t i = 0; size > 1 && !type->infinity && i < WORD; i++)
        flags[i] = sk_load_bits(elements + i * size, size) != 0;
    for (uint32_t i = 0; type->infinity && i < WORD; i++)
        flags[i] = sk_is_foreground(type, sk_load_bits(elements + i * size, size), size);
    return nonzero_bytes(size == 1 ? (const void *)elements : flags);
}

// sk_key_of_height for a word. Returns which pixels are inside.
SK_INLINE uint32_t read_heights(const sk_terrain *t, uint64_t word, uint32_t inside,
                                uint32_t size) {
    if (SK_MAX(size, 4) != sizeof(lane)) __builtin_unreachable();
    uint64_t copy[WORD];
    const char *elements = elements_of(t, SK_INPUT, word, copy, size);
    const sk_rule *type = &t->asked.kinds[SK_INPUT].type;
    const lanes sign = all_of((lane)type->sign), infinity = all_of((lane)type->infinity),
                own_bits = all_of((lane)sk_all_bits(size));
    lane widened[WORD];
    for (uint32_t i = 0; size < sizeof(lane) && i < WORD; i++)
        widened[i] = (lane)sk_load_bits(elements + i * size, size);
    uint32_t numbers = 0;
    FOR_VECTORS(i) {
        lanes bits = load(size < sizeof(lane) ? (const char *)&widened[i] : elements + i * size),
              counts = condition_of(inside >> i);
        if (type->is_bool) bits = (bits != 0) & 1;
        lanes order = bits ^ sign;
        if (type->infinity) {
            const lanes magnitude = bits & ~sign;
            order = where((bits != magnitude) & (magnitude != 0), -magnitude & ~sign & own_bits,
                          magnitude | sign);
            counts &= magnitude <= infinity;
        }
        store((lane *)t->keys + word * WORD + i, ~order & counts);
        numbers |= bits_of(counts) << i;
    }
    return numbers;
}

// The terrain is a copy, so that no store can seem to change it.
static void read_words(const sk_terrain *given, uint64_t first_word, uint64_t end_word) {
    const sk_terrain copy = *given, *t = &copy;
    const sk_element_kind *kinds = t->asked.kinds;
    for (uint64_t word = first_word; word < end_word; word++) {
        uint32_t inside = first_bits(sk_pixels_in_word(t, word));
        if (kinds[SK_MASK].size)
            inside &= SK_WITH_CONSTANT_SIZE(kinds[SK_MASK].size, nonzero_bits, t, SK_MASK, word);
        if (inside)
            inside = SK_WITH_CONSTANT_SIZE(kinds[SK_INPUT].size, read_heights, t, word, inside);
        else
            FOR_VECTORS(i) store((lane *)t->keys + word * WORD + i, all_of(0));
        t->inside[word] = inside;
        if (t->marked)
            t->marked[word] =
                inside ? inside & SK_WITH_CONSTANT_SIZE(kinds[SK_MARKERS].size, nonzero_bits, t,
                                                        SK_MARKERS, word)
                       : 0;
    }
}

// ---- Descending ----

// All pixels of a row have the same steps to their neighbours, but for those at its ends.
typedef struct {
    uint64_t first, end;
    int64_t steps[9]; // to each row around it
} row;

SK_INLINE row row_of(const sk_terrain *t, sk_id p) {
    const sk_place_of_pixel place = sk_locate_pixel(t, p);
    const sk_around a = sk_look_around(t, p);
    row r = {p - place.at[SK_X], p - place.at[SK_X] + t->batch.width};
    SK_UNROLLED
    for (uint32_t i = 0; i < 9; i++)
        r.steps[i] = (int64_t)sk_neighbour_at(&a, 3 * i + 1) - (int64_t)p;
    return r;
}

// Indices may be wider or narrower than lanes.
#define AS_IDS(values) __builtin_convertvector(values, ids)
#define IDS_WHERE(condition, then, otherwise)                                                      \
    ((otherwise) ^ (AS_IDS(condition) & ((then) ^ (otherwise))))

typedef struct {
    uint32_t pending, saddles;
} word_bits;

// sk_descend for those pixels from `p` on that have a bit in `own`. Lanes are signed, so keys are
// compared with their top bits flipped.
SK_INLINE word_bits descend_vector(const sk_terrain *t, const row *r, sk_id p, uint32_t own,
                                   uint32_t counted) {
    const lane *keys = (const lane *)t->keys + p;
    const lanes key = load(keys), height = key ^ TOP_BIT,
                just_higher = (lanes)((LANES_OF(unsigned_lane))key - 1) ^ TOP_BIT;
    lanes best = height, lower = {0};
    ids step = {0}, parents;
    SK_FOR_NEARBY(n, counted, SK_ALL_NEIGHBOURS, {
        const int64_t way = r->steps[n / 3] + (int64_t)(n % 3) - 1;
        const lanes other = load(keys + way) ^ TOP_BIT;
        lower |= (other > (way < 0 ? just_higher : height)) & (lane)(1 << n);
        if (counted >> n & 1) {
            step = IDS_WHERE(other > best, (sk_id)way, step);
            best = most(best, other);
        }
    })
    const lanes seeds = lower & (lane)counted, is_pending = best == height;
    lanes group = seeds & -seeds;
    for (int turn = 0; turn < sk_steps_around(counted); turn++)
        group = SK_WITH_TOUCHING(group, counted) & lower;
    memcpy(&parents, sk_parent(t, p), sizeof parents);
    parents =
        IDS_WHERE(condition_of(own),
                  IDS_WHERE(is_pending, SK_PENDING, p + AS_IDS(lane_numbers()) + step), parents);
    memcpy(sk_parent(t, p), &parents, sizeof parents);
    return (word_bits){own & bits_of(is_pending),
                       own & bits_of(is_pending | (key == 0) | ((seeds & ~group) != 0))};
}

static __attribute__((noinline)) sk_slope descend_pixel(const sk_terrain *t, sk_id p) {
    return sk_descend(t, p, sizeof(lane), t->neighbours);
}

// For the pixels of a word that are `left`. It moves `r` on to each row that has any.
SK_INLINE word_bits descend_word(const sk_terrain *t, row *r, uint64_t first, uint32_t left,
                                 uint32_t counted) {
    word_bits found = {0, 0};
    while (left) {
        if (first + __builtin_ctz(left) >= r->end) *r = row_of(t, first + __builtin_ctz(left));
        const uint32_t own = left & first_bits(SK_MIN(r->end - first, WORD)),
                       ends = own & ((r->first >= first ? 1u << (r->first - first) : 0) |
                                     (r->end - first <= WORD ? 1u << (r->end - first - 1) : 0));
        for (uint32_t inner = own ^ ends, i; inner; inner &= ~(first_bits(LANES) << i)) {
            i = __builtin_ctz(inner) / LANES * LANES;
            const word_bits part = descend_vector(t, r, first + i, inner >> i, counted);
            found.pending |= part.pending << i;
            found.saddles |= part.saddles << i;
        }
        for (uint32_t rest = ends; rest; rest &= rest - 1) {
            const sk_slope slope = descend_pixel(t, first + __builtin_ctz(rest));
            *sk_parent(t, first + __builtin_ctz(rest)) = slope.parent;
            if (slope.parent == SK_PENDING) found.pending |= rest & -rest;
            if (slope.may_be_pass) found.saddles |= rest & -rest;
        }
        left ^= own;
    }
    return found;
}

// Those of a word's markers that have only markers around them, and so are no passes. It may miss
// some at the image's borders.
static uint32_t inner_markers(const sk_terrain *t, int64_t first, uint32_t marked) {
    const int64_t width = t->batch.width, plane = t->batch.depth > 1 ? width * t->batch.height : 0,
                  reach = plane + width + 1;
    if (t->batch.wraps || first < reach || first + reach + 64 > (int64_t)t->pixels) return 0;
    for (int64_t z = -(plane > 0); z <= (plane > 0); z++)
        for (int64_t y = -1; y <= 1; y++) {
            const int64_t at = first + z * plane + y * width - 1;
            const uint64_t bits = sk_load_bits((const char *)t->marked + at / 8, 8) >> at % 8;
            marked &= (uint32_t)(bits & bits >> 1 & bits >> 2);
        }
    return marked;
}

SK_INLINE void descend_among(const sk_terrain *restrict t, uint64_t first_word, uint64_t end_word,
                             uint32_t counted) {
    row r = {0};
    for (uint64_t word = first_word, first = word * WORD; word < end_word; word++, first += WORD) {
        uint32_t inside = t->asked.of_distances ? 0 : t->inside[word];
        if (t->asked.of_distances)
            FOR_VECTORS(i) inside |= bits_of(load((const lane *)t->keys + first + i) != 0) << i;
        t->inside[word] = inside &= first_bits(sk_pixels_in_word(t, word));
        const uint32_t marked = t->marked ? t->marked[word] : 0;
        // Painting markers reads only the parents that are inside.
        if (inside || !t->marked) memset(sk_parent(t, first), 0xff, WORD * sizeof(sk_id));
        const word_bits found = descend_word(t, &r, first, inside & ~marked, counted);
        for (uint32_t rest = marked; rest; rest &= rest - 1)
            *sk_parent(t, first + __builtin_ctz(rest)) = first + __builtin_ctz(rest);
        t->active[word] = found.pending;
        t->saddles[word] =
            found.saddles | (marked ? marked ^ inner_markers(t, (int64_t)first, marked) : 0);
    }
}

static void descend_words(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    SK_WITH_CONSTANT_NEIGHBOURS(t, descend_among, t, first_word, end_word);
}

const sk_word_steps SK_VARIANT_NAME(sk_watershed_steps) = {read_words, descend_words};
