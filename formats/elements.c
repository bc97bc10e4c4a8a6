// Buffers of numbers whose type is known only at run time.
#include "formats/elements.h"

#include "formats/failure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

void *allocate(size_t count, size_t size) {
    void *data;
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) ||
        posix_memalign(&data, bytes < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE, MAX(bytes, 1))) {
        set_failure("out of memory: could not allocate %.0f bytes", (double)count * (double)size);
        return NULL;
    }
    // Touching fresh small pages takes longer than labelling them.
    if (bytes >= HUGE_PAGE) madvise(data, bytes, MADV_HUGEPAGE);
    return data;
}

bool grow(void *array, size_t count, size_t size) {
    if (count & (count - 1)) return true; // the capacity is the next power of two
    void *data;
    memcpy(&data, array, sizeof data);
    data = reallocarray(data, MAX(2 * count, 1), size);
    if (!data) return FAIL("out of memory");
    memcpy(array, &data, sizeof data);
    return true;
}

char type_kind(skerry_type type) {
    return type == SKERRY_BFLOAT16 ? 'f' : skerry_type_name(type)[0];
}

skerry_type type_of_kind(char kind, size_t size) {
    for (skerry_type type = SKERRY_BOOL; skerry_type_size(type); type++)
        if (type_kind(type) == kind && skerry_type_size(type) == size) return type;
    return 0;
}

double type_ceiling(skerry_type type) {
    const char kind = type_kind(type);
    if (kind == 'f') return INFINITY;
    return kind == 'b' ? 1 : ldexp(1, 8 * (int)skerry_type_size(type) - (kind == 'i')) - 1;
}

bool bits_of_value(double value, skerry_type type, uint64_t *bits) {
    const char kind = type_kind(type);
    const size_t size = skerry_type_size(type);
    *bits = 0;
    if (type == SKERRY_FLOAT64) memcpy(bits, &value, size);
    if (type == SKERRY_FLOAT32) memcpy(bits, &(float){(float)value}, size);
    if (kind == 'f') return size > 2 || value == 0;

    const double ceiling = type_ceiling(type);
    if (value != floor(value) || value > ceiling || value < (kind == 'i' ? -ceiling - 1 : 0))
        return false;
    const uint64_t all = UINT64_MAX >> (64 - 8 * size);
    if (value == ceiling && size == 8) // which a double has rounded up
        *bits = all >> (kind == 'i');
    else
        *bits = (value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value) & all;
    return true;
}

static double float16_value(uint16_t bits) {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = ldexp(exponent ? 1024 + fraction : fraction, MAX(exponent, 1) - 25);
    if (exponent == 31) size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

static double bfloat16_value(uint16_t bits) {
    float value;
    memcpy(&value, &(uint32_t){(uint32_t)bits << 16}, sizeof value);
    return value;
}

void load_doubles(double *to, const void *data, skerry_type type, int64_t first, int64_t count) {
#define LOAD(element, convert)                                                                     \
    for (int64_t i = 0; i < count; i++) to[i] = convert(((const element *)data)[first + i]);       \
    break
    switch (type) {
    case SKERRY_BOOL: LOAD(uint8_t, !!);
    case SKERRY_UINT8: LOAD(uint8_t, (double));
    case SKERRY_INT8: LOAD(int8_t, (double));
    case SKERRY_UINT16: LOAD(uint16_t, (double));
    case SKERRY_INT16: LOAD(int16_t, (double));
    case SKERRY_UINT32: LOAD(uint32_t, (double));
    case SKERRY_INT32: LOAD(int32_t, (double));
    case SKERRY_UINT64: LOAD(uint64_t, (double));
    case SKERRY_INT64: LOAD(int64_t, (double));
    case SKERRY_FLOAT16: LOAD(uint16_t, float16_value);
    case SKERRY_BFLOAT16: LOAD(uint16_t, bfloat16_value);
    case SKERRY_FLOAT32: LOAD(float, (double));
    default: LOAD(double, (double));
    }
#undef LOAD
}

bool next_doubles(double_blocks *block) {
    block->first += block->count;
    block->count = MIN(block->total - block->first, (int64_t)COUNT_OF(block->values));
    load_doubles(block->values, block->data, block->type, block->first, block->count);
    return block->count > 0;
}

void swap_bytes(void *data, size_t size, int64_t count) {
    uint16_t *two = data;
    uint32_t *four = data;
    uint64_t *eight = data;
    for (int64_t i = 0; size == 2 && i < count; i++) two[i] = __builtin_bswap16(two[i]);
    for (int64_t i = 0; size == 4 && i < count; i++) four[i] = __builtin_bswap32(four[i]);
    for (int64_t i = 0; size == 8 && i < count; i++) eight[i] = __builtin_bswap64(eight[i]);
}

// The product holds eight shifted copies of the byte, and each puts another bit on top of a byte.
static uint64_t one_byte_for_each_bit(uint8_t byte) {
    return (byte * 0x8040201008040201U) >> 7 & 0x0101010101010101U;
}

void unpack_bits(void *to, size_t size, const uint8_t *from, int bits, int64_t count) {
    int64_t i = 0;
    for (; bits == 1 && size == 1 && i + 8 <= count; i += 8) {
        const uint64_t eight = one_byte_for_each_bit(*from++);
        memcpy((uint8_t *)to + i, &eight, sizeof eight);
    }
    uint64_t pending = 0;
    for (int held = 0; i < count; i++) {
        for (; held < bits; held += 8) pending = pending << 8 | *from++;
        held -= bits;
        set_bits_at(to, size, i, pending >> held & (((uint64_t)1 << bits) - 1));
    }
}

uint8_t *bool_to_black_and_white(uint8_t *to, const uint8_t *from, int64_t count) {
    for (int64_t i = 0; i < count; i++) to[i] = from[i] ? UINT8_MAX : 0;
    return to;
}
