// Loads 32 bytes, and compares them four at a time. A flag is the top bit of a byte.
#pragma once

#include "device/grid.cuh"
#include "image/rule.h"

#define FLAGS 0x80808080u
#define EACH_BYTE 0x01010101u

SK_INLINE uint32_t flag_nonzero(uint32_t bytes) {
    return (((bytes & ~FLAGS) + ~FLAGS) | bytes) & FLAGS;
}

// Flags the bytes outside low..low + span, both repeated in every byte. The top bits are set aside,
// so that nothing carries from one byte to the next.
SK_INLINE uint32_t flag_outside(uint32_t bytes, uint32_t low, uint32_t span) {
    const uint32_t offset = ((bytes | FLAGS) - (low & ~FLAGS)) ^ ((bytes ^ ~low) & FLAGS);
    const uint32_t carries = (offset & ~FLAGS) + (~span & ~FLAGS);
    return ((offset & ~span) | ((offset | ~span) & carries)) & FLAGS;
}

// Sets `mask` to one bit for each of the 32 flags that `flags`, an expression of i, gives.
#define GATHER_FLAGS(mask, flags)                                                                  \
    do {                                                                                           \
        uint32_t eighths[4] = {0, 0, 0, 0};                                                        \
        UNROLL                                                                                     \
        for (int i = 0; i < 8; i++)                                                                \
            eighths[i / 2] = dot_bytes(flags, 0x08040201u << i % 2 * 4, eighths[i / 2]);           \
        (mask) = (eighths[0] >> 7) + (eighths[1] << 1) + (eighths[2] << 9) + (eighths[3] << 17);   \
    } while (0)

// Whether the aligned 16-byte blocks around `count` bytes lie within a span.
SK_INLINE bool blocks_lie_within(const char *pixels, int32_t count, uintptr_t begin,
                                 uintptr_t end) {
    return ((uintptr_t)pixels & ~(uintptr_t)15) >= begin &&
           (((uintptr_t)pixels + count + 15) & ~(uintptr_t)15) <= end;
}

// For the words at the very ends of an array. Each byte moves the others up by one place.
SK_INLINE void load_single_bytes(uint32_t bytes[8], const char *pixels, int32_t count) {
    uint64_t a = 0, b = 0, c = 0, d = 0;
    NO_UNROLL
    while (count--) {
        d = d << 8 | c >> 56;
        c = c << 8 | b >> 56;
        b = b << 8 | a >> 56;
        a = a << 8 | (uint8_t)pixels[count];
    }
    const uint64_t longs[4] = {a, b, c, d};
    UNROLL
    for (int i = 0; i < 8; i++) bytes[i] = (uint32_t)(longs[i / 2] >> i % 2 * 32);
}

// Loads `count` bytes, 1 to 32, from any address.
SK_INLINE void load_bytes(uint32_t bytes[8], const char *pixels, int32_t count, bool once,
                          bool aligned) {
    const int32_t offset = aligned ? 0 : (int32_t)((uintptr_t)pixels & 15);
    const uint4 *blocks = (const uint4 *)(pixels - offset), zero = {0, 0, 0, 0};
    const uint4 a = once ? load_once(blocks) : blocks[0];
    const uint4 b = offset + count <= 16 ? zero : once ? load_once(blocks + 1) : blocks[1];
    uint32_t all[12] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
    if (offset) {
        const uint4 c = offset + count <= 32 ? zero : once ? load_once(blocks + 2) : blocks[2];
        all[8] = c.x, all[9] = c.y, all[10] = c.z, all[11] = c.w;
        UNROLL
        for (int i = 0; i < 10; i++) all[i] = offset & 8 ? all[i + 2] : all[i];
        UNROLL
        for (int i = 0; i < 9; i++) all[i] = offset & 4 ? all[i + 1] : all[i];
        UNROLL
        for (int i = 0; i < 8; i++) all[i] = funnel_right(all[i], all[i + 1], offset % 4 * 8);
    }
    UNROLL
    for (int i = 0; i < 8; i++) bytes[i] = all[i];
}

// The left neighbours of four bytes.
SK_INLINE uint32_t west_bytes(const uint32_t bytes[8], int i, uint32_t before) {
    return funnel_right(i ? bytes[i - 1] : before, bytes[i], 24);
}

#define GATHER_EQUAL(mask, a, b)                                                                   \
    do {                                                                                           \
        GATHER_FLAGS(mask, flag_nonzero((a) ^ (b)));                                               \
        (mask) = ~(mask);                                                                          \
    } while (0)

SK_INLINE uint32_t foreground_bytes(const sk_rule *rule, const uint32_t bytes[8]) {
    const uint32_t low = (uint8_t)rule->low * EACH_BYTE, span = (uint8_t)rule->span * EACH_BYTE;
    uint32_t outside;
    if (low | span)
        GATHER_FLAGS(outside, flag_outside(bytes[i], low, span));
    else
        GATHER_FLAGS(outside, flag_nonzero(bytes[i]));
    return rule->inside ? ~outside : outside;
}
