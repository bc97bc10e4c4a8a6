// Buffers of numbers whose type is known only at run time.
#pragma once

#include "skerry.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the formats assume this byte order");

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define ROUND_UP(a, b) (CEIL_DIV(a, b) * (b))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// Memory for `count` elements, not cleared, to release with free(). On failure it records the
// cause and gives NULL.
void *allocate(size_t count, size_t size);

// Makes room for one more element after the `count` that `*array` holds.
bool grow(void *array, size_t count, size_t size);

// NumPy's letter for the type: b, u, i or f.
char type_kind(skerry_type type);

// The type with that letter and size in bytes, or 0.
skerry_type type_of_kind(char kind, size_t size);

// The largest value of the type. It is infinite for floats.
double type_ceiling(skerry_type type);

// The bits of element `index`, whatever they mean.
static inline uint64_t bits_at(const void *data, size_t size, int64_t index) {
    switch (size) {
    case 1: return ((const uint8_t *)data)[index];
    case 2: return ((const uint16_t *)data)[index];
    case 4: return ((const uint32_t *)data)[index];
    default: return ((const uint64_t *)data)[index];
    }
}

static inline void set_bits_at(void *data, size_t size, int64_t index, uint64_t bits) {
    switch (size) {
    case 1: ((uint8_t *)data)[index] = bits; break;
    case 2: ((uint16_t *)data)[index] = bits; break;
    case 4: ((uint32_t *)data)[index] = bits; break;
    default: ((uint64_t *)data)[index] = bits;
    }
}

// The bits of the element with that value, if the type has one. A float32 is the nearest.
bool bits_of_value(double value, skerry_type type, uint64_t *bits);

// The place of sample `index` among `count`. Multiples of the golden ratio spread evenly, and
// resonate with no row length.
static inline int64_t spread_sample(uint32_t index, int64_t count) {
    return (int64_t)((uint32_t)(index * 0x9e3779b9u) * 0x1p-32 * (double)count);
}

// Converts `count` elements from index `first` on.
void load_doubles(double *to, const void *data, skerry_type type, int64_t first, int64_t count);

// Walks through a buffer as doubles, a block at a time:
//     for (double_blocks block = {data, type, count}; next_doubles(&block);) ...
typedef struct {
    const void *data;
    skerry_type type;
    int64_t total, first, count;
    double values[512];
} double_blocks;

bool next_doubles(double_blocks *block);

void swap_bytes(void *data, size_t size, int64_t count);

// Spreads `count` samples of `bits` bits, packed from the top bit of each byte down, to elements
// of `size` bytes.
void unpack_bits(void *to, size_t size, const uint8_t *from, int bits, int64_t count);

// Turns false and true into 0 and 255, and returns `to`.
uint8_t *bool_to_black_and_white(uint8_t *to, const uint8_t *from, int64_t count);
