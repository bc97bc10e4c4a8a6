// The steps that words.h lists, as loops of fixed length that the compiler turns into vectors. This
// file is compiled for each instruction set and width of index.
#include "ops/watershed/words.h"

#include <string.h>

enum { WORD = 32 };

#define FOR_WORDS(word, p)                                                                         \
    for (sk_id word = first_word, p = word * WORD; word < end_word; word++, p += WORD)
#define FOR_LANES(i) _Pragma("GCC unroll 1") for (uint32_t i = 0; i < WORD; i++)

SK_INLINE uint32_t pixels_in(const sk_terrain *t, sk_id p) {
    return (uint32_t)SK_MIN(t->pixels - p, WORD);
}
SK_INLINE uint32_t first_bits(uint32_t count) { return UINT32_MAX >> (WORD - count); }

// ---- Reading ----

// A word's elements where they are, or else gathered into `copy`.
SK_INLINE const char *elements_of(const sk_terrain *t, int operand, sk_id p, uint64_t copy[WORD],
                                  uint32_t size) {
    if (t->dense >> operand & 1 && pixels_in(t, p) == WORD) return sk_element_of(t, operand, p);
    FOR_LANES(i)
    sk_store_bits((char *)copy + i * size, size,
                  i < pixels_in(t, p) ? sk_load_bits(sk_element_of(t, operand, p + i), size) : 0);
    return (const char *)copy;
}

// Of an operand whose rule is that of sk_nonzero_rule.
SK_INLINE uint32_t nonzero_bits(const sk_terrain *t, int operand, sk_id p, uint32_t size) {
    uint64_t copy[WORD];
    const char *elements = elements_of(t, operand, p, copy, size);
    const sk_rule type = t->asked.kinds[operand].type;
    uint32_t bits = 0;
    if (type.infinity) FOR_LANES(i)
    bits |= (uint32_t)sk_is_foreground(&type, sk_load_bits(elements + i * size, size), size) << i;
    else FOR_LANES(i) bits |= (uint32_t)(sk_load_bits(elements + i * size, size) != 0) << i;
    return bits;
}

// Returns which pixels are inside.
SK_INLINE uint32_t read_heights(const sk_terrain *t, sk_id p, uint32_t inside, uint32_t size) {
    uint64_t copy[WORD];
    const char *elements = elements_of(t, SK_INPUT, p, copy, size);
    char *keys = (char *)t->keys + (uint64_t)p * SK_MAX(size, 4);
    const sk_rule type = t->asked.kinds[SK_INPUT].type;
    uint32_t numbers = 0;
    FOR_LANES(i) {
        const uint64_t bits = sk_load_bits(elements + i * size, size);
        const uint32_t counts = inside >> i & !sk_is_nan(&type, bits);
        numbers |= counts << i;
        sk_store_bits(keys + i * SK_MAX(size, 4), SK_MAX(size, 4),
                      sk_key_of_height(&type, bits, size) & (0 - (uint64_t)counts));
    }
    return numbers;
}

static void read_words(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    const sk_element_kind *kinds = t->asked.kinds;
    FOR_WORDS(word, p) {
        uint32_t inside = first_bits(pixels_in(t, p));
        if (kinds[SK_MASK].size)
            inside &= SK_WITH_CONSTANT_SIZE(kinds[SK_MASK].size, nonzero_bits, t, SK_MASK, p);
        if (inside)
            inside = SK_WITH_CONSTANT_SIZE(kinds[SK_INPUT].size, read_heights, t, p, inside);
        else
            memset((char *)t->keys + (uint64_t)p * t->key_size, 0, WORD * t->key_size);
        t->inside[word] = inside;
        if (t->marked)
            t->marked[word] = inside
                                  ? inside & SK_WITH_CONSTANT_SIZE(kinds[SK_MARKERS].size,
                                                                   nonzero_bits, t, SK_MARKERS, p)
                                  : 0;
    }
}

// ---- Neighbours ----

// The pixels of a word that lie in one row. But for those at its ends, all have the same steps.
typedef struct {
    sk_around around; // of any of them
    uint32_t inner, ends;
} stretch;

// Takes the stretch with the first of the pixels that are `left` from them.
SK_INLINE stretch take_stretch(const sk_terrain *t, sk_id p, uint32_t *left) {
    const uint32_t first = __builtin_ctz(*left);
    const sk_place_of_pixel place = sk_locate_pixel(t, p + first);
    const uint64_t rest = t->batch.width - place.at[SK_X];
    const uint32_t own = *left & first_bits((uint32_t)SK_MIN(first + rest, WORD));
    stretch s = {sk_around_place(t, p + first, &place), own,
                 own & ((uint32_t)!place.at[SK_X] << first |
                        (first + rest <= WORD ? 1u << (first + rest - 1) : 0))};
    s.inner ^= s.ends;
    s.around.back[SK_X] = (sk_id)-1;
    s.around.on[SK_X] = 1;
    *left ^= own;
    return s;
}

// Where the word's first lane has neighbour n. It may lie a little outside the image.
SK_INLINE int64_t lanes_at(const stretch *s, sk_id p, uint32_t n) {
    const sk_id straight = sk_neighbour_at(&s->around, n / 3 * 3 + 1);
    return (int64_t)straight - (int64_t)(s->around.own - p) + (int64_t)(n % 3) - 1;
}

// sk_descend for the inner pixels of a stretch. Returns those that it may have got wrong.
#define DEFINE_DESCENT(name, key)                                                                  \
    SK_INLINE uint32_t name(const sk_terrain *t, const stretch *s, sk_id p, sk_id *parents) {      \
        const key *keys = t->keys, rim = (key)t->rim;                                              \
        key best[WORD], found[WORD];                                                               \
        FOR_LANES(i) best[i] = keys[(uint64_t)p + i], found[i] = (key)SK_PENDING - i;              \
        for (uint32_t first = 0; first < 27; first += 3) {                                         \
            const uint32_t counts = t->neighbours >> first & 7;                                    \
            if (!counts) continue;                                                                 \
            const int64_t at = lanes_at(s, p, first);                                              \
            const key *row = keys + at,                                                            \
                      allowed[3] = {0 - (key)(counts & 1), 0 - (key)(counts >> 1 & 1),             \
                                    0 - (key)(counts >> 2)};                                       \
            FOR_LANES(i) {                                                                         \
                key lowest = best[i], where = found[i];                                            \
                for (uint32_t x = 0; x < 3; x++) {                                                 \
                    const key other = row[i + x] & allowed[x];                                     \
                    where = other > lowest ? (key)at + x : where;                                  \
                    lowest = SK_MAX(lowest, other);                                                \
                }                                                                                  \
                best[i] = lowest, found[i] = where;                                                \
            }                                                                                      \
        }                                                                                          \
        const uint32_t inner = s->inner;                                                           \
        uint32_t unsure = 0;                                                                       \
        FOR_LANES(i) parents[i] = inner >> i & 1 ? (sk_id)(found[i] + i) : parents[i];             \
        if (rim) FOR_LANES(i) unsure |= (uint32_t)(best[i] <= rim) << i;                           \
        return unsure & inner;                                                                     \
    }

#ifdef SK_WIDE_IDS
#define descend_32(t, s, p, parents) (s)->inner // such images are rare, and go pixel by pixel
#else
DEFINE_DESCENT(descend_32, uint32_t)
#endif
DEFINE_DESCENT(descend_64, uint64_t)

SK_INLINE void descend_word(const sk_terrain *t, sk_id word, sk_id p, uint32_t key_size) {
    uint32_t inside = 0, pending = 0;
    if (!t->asked.of_distances)
        inside = t->inside[word];
    else
        FOR_LANES(i)
    inside |= (uint32_t)(sk_load_bits((const char *)t->keys + ((uint64_t)p + i) * key_size,
                                      key_size) != 0)
              << i;
    t->inside[word] = inside &= first_bits(pixels_in(t, p));
    const uint32_t marked = t->marked ? t->marked[word] : 0;
    sk_id parents[WORD];
    FOR_LANES(i) parents[i] = marked >> i & 1 ? p + i : SK_NO_ID;
    for (uint32_t left = inside & ~marked; left;) {
        const stretch s = take_stretch(t, p, &left);
        const uint32_t unsure = !s.inner        ? 0
                                : key_size == 4 ? descend_32(t, &s, p, parents)
                                                : descend_64(t, &s, p, parents);
        for (uint32_t rest = s.ends | unsure; rest; rest &= rest - 1)
            parents[__builtin_ctz(rest)] = sk_descend_within_value(t, p + __builtin_ctz(rest));
    }
    FOR_LANES(i) pending |= (uint32_t)(parents[i] == SK_PENDING) << i;
    memcpy(sk_parent(t, p), parents, sizeof parents);
    t->active[word] = pending;
}

static void descend_words(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    FOR_WORDS(word, p) t->key_size == 4 ? descend_word(t, word, p, 4) : descend_word(t, word, p, 8);
}

// ---- Basins ----

SK_INLINE uint32_t inside_bits(const sk_terrain *t, sk_id p) { return t->inside[p / WORD]; }

#define FOR_INSIDE(q, t, p)                                                                        \
    for (sk_id left = inside_bits(t, p), q; left && (q = (p) + __builtin_ctz(left), true);         \
         left &= left - 1)

// Most paths meet a pixel that points to its root within a few steps, which need no branches.
static void find_bottoms(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    sk_id *parent = t->parent;
    FOR_WORDS(word, first) {
        FOR_INSIDE(p, t, first) {
            const sk_id up = sk_load_shared(&parent[p]);
            sk_id root = sk_load_shared(&parent[up]);
            if (sk_load_shared(&parent[root]) != root) {
                while (sk_load_shared(&parent[root]) != root) root = sk_load_shared(&parent[root]);
                for (sk_id on = up, next; (next = sk_load_shared(&parent[on])) != root; on = next)
                    sk_store_shared(&parent[on], root);
            }
            sk_store_shared(&parent[p], root);
        }
    }
}

SK_INLINE uint32_t inner_shores(const sk_terrain *t, const stretch *s, sk_id p) {
    const sk_id *own = sk_parent(t, p);
    uint32_t foreign[WORD] = {0}, shores = 0;
    for (uint32_t rest = t->neighbours & SK_LATER_NEIGHBOURS; rest; rest &= rest - 1) {
        const sk_id *other = sk_parent(t, 0) + lanes_at(s, p, __builtin_ctz(rest));
        FOR_LANES(i) foreign[i] |= (other[i] != own[i]) & (other[i] != SK_NO_ID);
    }
    FOR_LANES(i) shores |= foreign[i] << i;
    return shores & s->inner;
}

// The ends of rows are all taken for shores.
static void find_shores(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    FOR_WORDS(word, p) {
        uint32_t shores = 0;
        for (uint32_t left = inside_bits(t, p); left;) {
            const stretch s = take_stretch(t, p, &left);
            shores |= s.ends | (s.inner ? inner_shores(t, &s, p) : 0);
        }
        t->shores[word] = shores;
    }
}

SK_INLINE void paint_markers(const sk_terrain *t, uint64_t first_word, uint64_t end_word,
                             uint32_t size) {
    const bool dense = t->dense >> SK_OUTPUT & 1;
    sk_id basin = SK_NO_ID;
    uint64_t marker = 0;
    FOR_WORDS(word, first) {
        char painted[WORD * sizeof marker];
        memset(painted, 0, WORD * size);
        FOR_INSIDE(p, t, first) {
            const sk_id up = sk_load_shared(sk_parent(t, p));
            if (up != basin) marker = sk_marker_of(t, sk_root_of(t, basin = up));
            sk_store_bits(painted + (p - first) * size, size, marker);
        }
        if (dense && pixels_in(t, first) == WORD)
            memcpy(sk_element_of(t, SK_OUTPUT, first), painted, WORD * size);
        else
            for (uint32_t i = 0; i < pixels_in(t, first); i++)
                memcpy(sk_element_of(t, SK_OUTPUT, first + i), painted + i * size, size);
    }
}

static void paint_words(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    SK_WITH_CONSTANT_SIZE(t->asked.kinds[SK_OUTPUT].size, paint_markers, t, first_word, end_word);
}

const sk_word_steps SK_VARIANT_NAME(sk_watershed_steps) = {read_words, descend_words, find_bottoms,
                                                           find_shores, paint_words};
