// Exact sums on the host, compiled once for each instruction set. The loops are plain C that the
// compiler vectorises.
//
// If the bits of a block's elements all lie within 42 places, adding them as doubles rounds
// nowhere. If not, each element is cut into slices of 52 places, which are added as integers. Where
// that would take many slices, each element goes to a bin for its exponent.
#include "sum/host.h"

#include "core/array.h"
#include "sum/tidy.h"

enum {
    BLOCK_BITS = 11,
    BLOCK = 1 << BLOCK_BITS,
    LANES = 32, // independent sums, to hide the latency of an addition
    EXACT_PLACES = 53 - BLOCK_BITS,
    SLICE_PLACES = 52,
    MOST_SLICES = 8,                // beyond which bins are faster
    HIGHEST_TOP = 1023 - BLOCK_BITS // above which a block's sum could overflow
};

enum { WIDTH = SK_VECTOR_BYTES / sizeof(double) };
typedef double __attribute__((vector_size(SK_VECTOR_BYTES))) doubles;
typedef uint64_t __attribute__((vector_size(SK_VECTOR_BYTES))) integers;

typedef uint32_t __attribute__((aligned(1), may_alias)) loose_uint32;
typedef float __attribute__((aligned(1), may_alias)) loose_float;
typedef double __attribute__((aligned(1), may_alias)) loose_double;

// Every element is a multiple of 2^bottom, and no larger than 2^top.
typedef struct {
    int top, bottom;
} places;

SK_INLINE double element(const char *data, size_t index, size_t size) {
    return size == 4 ? ((const loose_float *)data)[index] : ((const loose_double *)data)[index];
}

// Doubling the bits drops the sign, and subtracting one sends zero to the far end. Only the top 32
// are compared, since few instruction sets have a minimum of 64.
SK_INLINE places find_places(const char *data, size_t count, size_t size) {
    uint32_t most = 0, least = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        const uint32_t high = ((const loose_uint32 *)data)[size == 4 ? i : 2 * i + 1] << 1;
        const uint32_t low = size == 4 ? 0 : ((const loose_uint32 *)data)[2 * i];
        most = SK_MAX(most, high);
        least = SK_MIN(least, high - (low == 0));
    }
    const int shift = size == 4 ? 24 : 21;
    const int highest = (int)(most >> shift), lowest = SK_MAX((int)(least >> shift), 1);
    if (size == 8) return (places){highest - 1022, lowest - 1075};
    return (places){highest == 0xff ? HIGHEST_TOP + 1 : highest - 126, lowest - 150};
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

// Adds `units` of 2^place.
SK_INLINE void add_units(sk_exact *sum, int64_t units, int place) {
    const int position = place + 1074;
    const __int128 shifted = (__int128)units * ((int64_t)1 << position % 32);
    int64_t *words = sum->words + position / 32;
    words[0] += (uint32_t)shifted;
    words[1] += (uint32_t)(shifted >> 32);
    words[2] += (int64_t)(shifted >> 64);
}

// Adding a large constant rounds an element to the slice's last place, and leaves the slice in the
// low bits of the result. Subtracting the constant again shows what is left for the next slices.
SK_INLINE void add_slices(sk_exact *sum, const char *data, size_t count, size_t size, int top,
                          int slices) {
    doubles large[MOST_SLICES];
    integers totals[MOST_SLICES] = {0};
    int last_places[MOST_SLICES];
    for (int n = 0; n < slices; n++) {
        last_places[n] = SK_MAX(top + 1 - (n + 1) * SLICE_PLACES, -1074);
        large[n] = (doubles){0} + 1.5 * sk_double_of_bits((uint64_t)(last_places[n] + 1075) << 52);
    }
    for (size_t i = 0; i < count; i += LANES) {
        fetch_next_block(data, i, size);
        for (size_t first = i; first < i + LANES; first += WIDTH) {
            doubles rest = {0};
            for (int lane = 0; lane < WIDTH; lane++) rest[lane] = element(data, first + lane, size);
            for (int n = 0; n < slices; n++) {
                const doubles rounded = rest + large[n];
                totals[n] += (integers)rounded;
                rest -= rounded - large[n];
            }
        }
    }
    for (int n = 0; n < slices; n++) {
        uint64_t units = -count * sk_bits_of_double(large[n][0]);
        for (int lane = 0; lane < WIDTH; lane++) units += totals[n][lane];
        add_units(sum, (int64_t)units, last_places[n]);
    }
}

// A finite element, as a multiple of its digit of sk_exact, has up to 84 bits. They are kept as a
// low word of 32 and a high one of 52, so that a block of them adds up without overflow.
typedef int64_t __attribute__((vector_size(16))) halves;

enum {
    BINS = 64,
    COPIES = 4,         // so that elements of one size do not wait for each other's additions
    SPLIT_AT_ONCE = 128 // splitting is vectorised, and adding to the bins cannot be
};

SK_INLINE void split(const char *restrict data, size_t count, size_t size, int64_t *restrict words,
                     uint32_t *restrict bins) {
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = sk_bits_of_double(element(data, i, size));
        const uint64_t exponent = bits >> 52 & 0x7ff, sign = -(bits >> 63);
        const uint64_t position = exponent - (exponent != 0), shift = position % 32;
        const uint64_t mantissa = (bits << 1 >> 1) - (position << 52); // leaves the hidden bit
        words[2 * i] = (int64_t)(((mantissa << shift & UINT32_MAX) ^ sign) - sign);
        words[2 * i + 1] = (int64_t)((mantissa >> (32 - shift) ^ sign) - sign);
        bins[i] = (uint32_t)(position / 32);
    }
}

SK_INLINE void add_by_bins(sk_exact *sum, const char *data, size_t count, size_t size) {
    _Alignas(64) halves totals[COPIES][BINS] = {0}, parts[SPLIT_AT_ONCE];
    _Alignas(64) uint32_t bins[SPLIT_AT_ONCE];
    for (size_t first = 0; first < count; first += SPLIT_AT_ONCE) {
        const size_t length = SK_MIN(count - first, SPLIT_AT_ONCE);
        split(data + first * size, length, size, (int64_t *)parts, bins);
        for (size_t i = 0; i < length; i += LANES) {
            fetch_next_block(data, first + i, size);
#pragma GCC unroll 32
            for (int lane = 0; lane < LANES; lane++)
                totals[lane % COPIES][bins[i + lane]] += parts[i + lane];
        }
    }
    for (int bin = 0; bin < BINS; bin++) {
        halves total = totals[0][bin];
        for (int copy = 1; copy < COPIES; copy++) total += totals[copy][bin];
        sum->words[bin] += total[0];
        sum->words[bin + 1] += total[1] & UINT32_MAX;
        sum->words[bin + 2] += total[1] >> 32;
    }
}

// `count` is a multiple of LANES, up to BLOCK.
SK_INLINE void add_block(sk_exact *sum, const char *data, size_t count, size_t size) {
    const places range = find_places(data, count, size);
    if (range.top > HIGHEST_TOP) {
        for (size_t i = 0; i < count; i++) sk_exact_add(sum, element(data, i, size));
        return;
    }
    if (range.top - range.bottom <= EXACT_PLACES) {
        sk_exact_add(sum, add_plainly(data, count, size));
        return;
    }
    switch ((range.top - range.bottom) / SLICE_PLACES + 1) {
    case 1: add_slices(sum, data, count, size, range.top, 1); break;
    case 2: add_slices(sum, data, count, size, range.top, 2); break;
    case 3: add_slices(sum, data, count, size, range.top, 3); break;
    case 4: add_slices(sum, data, count, size, range.top, 4); break;
    case 5:
    case 6: add_slices(sum, data, count, size, range.top, 6); break;
    case 7:
    case 8: add_slices(sum, data, count, size, range.top, MOST_SLICES); break;
    default: add_by_bins(sum, data, count, size);
    }
}

// Long dense rows are read in place. All other elements are gathered into blocks, across arrays.
typedef struct {
    _Alignas(64) char block[BLOCK * sizeof(double)];
    size_t gathered, size; // elements, and the bytes of one
    sk_exact *sum;
    uint32_t blocks;
} adder;

static void add(adder *self, const char *data, size_t count) {
    if (self->size == 4)
        add_block(self->sum, data, count, 4);
    else
        add_block(self->sum, data, count, 8);
    if (++self->blocks % (1 << 16) == 0) sk_exact_carry(self->sum);
}

static void flush(adder *self) {
    if (!self->gathered) return;
    const size_t padded = SK_ROUND_UP(self->gathered, LANES);
    memset(self->block + self->gathered * self->size, 0, (padded - self->gathered) * self->size);
    add(self, self->block, padded);
    self->gathered = 0;
}

SK_INLINE void gather(char *restrict to, const char *restrict from, size_t count, size_t stride,
                      size_t size) {
    for (size_t i = 0; i < count; i++) memcpy(to + i * size, from + i * stride, size);
}

// Gathering a block leaves memory idle while it is added, unless the next one is asked for early.
SK_INLINE void gather_long_row(char *to, const char *from, size_t count, size_t stride,
                               size_t size) {
    enum { STEP = 32, LINE = 64, LINES_AHEAD = 64 };
    const size_t jump = SK_MAX(stride, LINE);
    size_t i = 0;
    for (; i + STEP <= count; i += STEP) {
        for (size_t offset = i * stride; offset < (i + STEP) * stride; offset += jump)
            __builtin_prefetch((const char *)((uintptr_t)from + offset + LINES_AHEAD * jump));
        if (stride == 2 * size) // as in the real parts of complex numbers
            gather(to + i * size, from + i * stride, STEP, 2 * size, size);
        else
            gather(to + i * size, from + i * stride, STEP, stride, size);
    }
    gather(to + i * size, from + i * stride, count - i, stride, size);
}

SK_INLINE void add_row(adder *self, const char *data, size_t left, size_t stride, size_t size) {
    for (size_t count; left; left -= count, data += count * stride) {
        if (stride == size && left >= BLOCK / 8) {
            count = SK_MIN(left / LANES * LANES, BLOCK);
            add(self, data, count);
            continue;
        }
        count = SK_MIN(left, BLOCK - self->gathered);
        gather_long_row(self->block + self->gathered * size, data, count, stride, size);
        self->gathered += count;
        if (self->gathered == BLOCK) flush(self);
    }
}

SK_INLINE void add_rows(adder *self, const char *data, const int64_t *shape, const int64_t *strides,
                        size_t size) {
    const size_t rows = shape[0], length = shape[1], step = strides[0], stride = strides[1];
    for (size_t row = 0; row < rows; row++, data += step) {
        if (length < LANES && self->gathered + length < BLOCK) {
            gather(self->block + self->gathered * size, data, length, stride, size);
            self->gathered += length;
        } else {
            add_row(self, data, length, stride, size);
        }
    }
}

static void add_axes(adder *self, const char *data, int axes, const int64_t *shape,
                     const int64_t *strides) {
    if (axes == 1)
        add_axes(self, data, 2, (int64_t[]){1, *shape}, (int64_t[]){0, *strides});
    else if (axes > 2)
        for (int64_t i = 0; i < *shape; i++)
            add_axes(self, data + i * *strides, axes - 1, shape + 1, strides + 1);
    else if (self->size == 4)
        add_rows(self, data, shape, strides, 4);
    else
        add_rows(self, data, shape, strides, 8);
}

void SK_SUM_ON_HOST(sk_exact *sum, const skerry_array *arrays, size_t count) {
    adder self; // its block needs no zeroing
    self.gathered = self.size = self.blocks = 0;
    self.sum = sum;
    for (const skerry_array *array = arrays; array < arrays + count; array++) {
        const int64_t elements = sk_element_count(array),
                      size = array->type == SKERRY_FLOAT32 ? 4 : 8;
        if (!elements) continue;
        if ((size_t)size != self.size) flush(&self);
        self.size = size;
        if (sk_is_contiguous(array)) {
            add_axes(&self, array->data, 1, &elements, &size);
        } else {
            sk_tidy_view view;
            sk_tidy(&view, array);
            add_axes(&self, view.array.data, view.array.ndim, view.shape, view.strides);
        }
    }
    flush(&self);
}
