// Exact sums on the host, compiled once for each instruction set. The loops are plain C that the
// compiler vectorises.
//
// If the bits of a block's elements all lie within 42 places, adding them as doubles rounds
// nowhere. If not, each pass slices the top 43 places off every element, and those add up exactly
// too.
#include "sum/job.h"

enum {
    BLOCK_BITS = 11,
    BLOCK = 1 << BLOCK_BITS,
    LANES = 32, // independent sums, to hide the latency of an addition
    EXACT_PLACES = 53 - BLOCK_BITS,
    SLICE_PLACES = EXACT_PLACES + 1,
    MOST_SLICES = 12,               // beyond which integer additions are faster
    HIGHEST_TOP = 1023 - BLOCK_BITS // above which a block's sum could overflow
};

typedef uint32_t __attribute__((aligned(1), may_alias)) loose_uint32;
typedef uint64_t __attribute__((aligned(1), may_alias)) loose_uint64;
typedef float __attribute__((aligned(1), may_alias)) loose_float;
typedef double __attribute__((aligned(1), may_alias)) loose_double;

// Every element is a multiple of 2^bottom, and no larger than 2^top.
typedef struct {
    int top, bottom;
} places;

SK_INLINE double element(const char *data, size_t index, size_t size) {
    return size == 4 ? ((const loose_float *)data)[index] : ((const loose_double *)data)[index];
}

// Doubling the bits drops the sign, and subtracting one sends zero to the far end.
#define FIND_EXPONENTS(type, shift)                                                                \
    type most = 0, least = (type)-1;                                                               \
    for (size_t i = 0; i < count; i++) {                                                           \
        const type bits = ((const type *)data)[i] << 1;                                            \
        most = SK_MAX(most, bits);                                                                 \
        least = SK_MIN(least, bits - 1);                                                           \
    }                                                                                              \
    const int highest = (int)(most >> (shift)), lowest = SK_MAX((int)((least + 1) >> (shift)), 1)

SK_INLINE places find_places(const char *data, size_t count, size_t size) {
    if (size == 4) {
        FIND_EXPONENTS(loose_uint32, 24);
        return (places){highest == 0xff ? HIGHEST_TOP + 1 : highest - 126, lowest - 150};
    }
    FIND_EXPONENTS(loose_uint64, 53);
    return (places){highest - 1022, lowest - 1075};
}

SK_INLINE double add_lanes(double *lanes) {
    for (int i = 0; i < LANES / 2; i++) lanes[i] += lanes[i + LANES / 2];
    for (int i = 0; i < LANES / 4; i++) lanes[i] += lanes[i + LANES / 4];
    double sum = 0;
    for (int i = 0; i < LANES / 4; i++) sum += lanes[i];
    return sum;
}

// The first pass over a block would otherwise wait for memory, while the second leaves it idle.
SK_INLINE void fetch_next_block(const char *data, size_t index, size_t size) {
    for (size_t line = 0; line < LANES * size; line += 64)
        __builtin_prefetch((const char *)((uintptr_t)data + (BLOCK + index) * size + line));
}

SK_INLINE double add_plainly(const char *data, size_t count, size_t size) {
    double lanes[LANES] = {0};
    for (size_t i = 0; i < count; i += LANES) {
        fetch_next_block(data, i, size);
        for (int lane = 0; lane < LANES; lane++) lanes[lane] += element(data, i + lane, size);
    }
    return add_lanes(lanes);
}

// Adds the top slice of each element, and leaves the rest in `rest`. After the `last` slice it adds
// the rest too. Adding and subtracting a large constant rounds an element to the slice's last
// place.
SK_INLINE void add_slice(sk_exact *sum, const char *restrict data, size_t count, size_t size,
                         int top, double *restrict rest, bool last) {
    const double large = 1.5 * sk_double_of_bits((uint64_t)(1023 + top + BLOCK_BITS - 1) << 52);
    double slices[LANES] = {0}, rests[LANES] = {0};
    for (size_t i = 0; i < count; i += LANES) {
        if (last) fetch_next_block(data, i, size);
        for (int lane = 0; lane < LANES; lane++) {
            const double value = element(data, i + lane, size), slice = (value + large) - large;
            slices[lane] += slice;
            if (last)
                rests[lane] += value - slice;
            else
                rest[i + lane] = value - slice;
        }
    }
    sk_exact_add(sum, add_lanes(slices));
    if (last) sk_exact_add(sum, add_lanes(rests));
}

// `count` is a multiple of LANES, up to BLOCK.
SK_INLINE void add_block(sk_exact *sum, const char *data, size_t count, size_t size) {
    const places range = find_places(data, count, size);
    const int excess = range.top - range.bottom - EXACT_PLACES;
    const int slices = excess > 0 ? SK_CEIL_DIV(excess, SLICE_PLACES) : 0;
    if (range.top > HIGHEST_TOP || slices > MOST_SLICES) {
        for (size_t i = 0; i < count; i++) sk_exact_add(sum, element(data, i, size));
    } else if (!slices) {
        sk_exact_add(sum, add_plainly(data, count, size));
    } else if (slices == 1) {
        add_slice(sum, data, count, size, range.top, NULL, true);
    } else {
        _Alignas(64) double rests[2][BLOCK];
        add_slice(sum, data, count, size, range.top, rests[0], false);
        for (int n = 1; n + 1 < slices; n++)
            add_slice(sum, (const char *)rests[(n - 1) % 2], count, 8, range.top - n * SLICE_PLACES,
                      rests[n % 2], false);
        add_slice(sum, (const char *)rests[slices % 2], count, 8,
                  range.top - (slices - 1) * SLICE_PLACES, NULL, true);
    }
}

static void add_floats(sk_exact *sum, const char *data, size_t count) {
    add_block(sum, data, count, 4);
}

static void add_doubles(sk_exact *sum, const char *data, size_t count) {
    add_block(sum, data, count, 8);
}

// Long dense rows are read in place, and everything else is gathered into blocks.
SK_INLINE void add_rows(sk_exact *sum, const sk_segment *segment, size_t size) {
    void (*const add)(sk_exact *, const char *, size_t) = size == 4 ? add_floats : add_doubles;
    const size_t stride = segment->column_stride;
    _Alignas(64) char block[BLOCK * sizeof(double)];
    size_t gathered = 0;
    for (uint64_t row = 0; row < segment->rows; row++) {
        const char *data = segment->data + row * segment->row_stride;
        for (size_t left = segment->columns, count; left; left -= count, data += count * stride) {
            if (stride == size && left >= BLOCK / 8) {
                count = SK_MIN(left / LANES * LANES, BLOCK);
                add(sum, data, count);
                continue;
            }
            count = SK_MIN(left, BLOCK - gathered);
            for (size_t i = 0; i < count; i++)
                memcpy(block + (gathered + i) * size, data + i * stride, size);
            gathered = (gathered + count) % BLOCK;
            if (!gathered) add(sum, block, BLOCK);
        }
    }
    const size_t padded = SK_ROUND_UP(gathered, LANES);
    memset(block + gathered * size, 0, (padded - gathered) * size);
    if (padded) add(sum, block, padded);
}

void SK_SUM_ON_HOST(sk_exact *sum, const sk_segment *segment) {
    if (segment->size == 4)
        add_rows(sum, segment, 4);
    else
        add_rows(sum, segment, 8);
}
