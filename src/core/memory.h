// Host allocation. Every allocation of the library goes through here.
#pragma once

#include "os/pages.h"
#include "skerry.h"

// Zeroed memory for `count` items, to release with free(). On failure it records the cause and
// returns NULL.
void *sk_allocate(size_t count, size_t size);

// The same for an entry for each component or value, which may be very many.
static inline void *sk_allocate_table(size_t count, size_t size) {
    void *table = sk_allocate(count, size);
    if (table) sk_prefer_huge_pages(table, count * size);
    return table;
}

// Reusable memory whose content does not survive sk_scratch_reserve. Pages that are never touched
// cost nothing, so callers reserve for the worst case.
typedef struct {
    void *data;
    size_t size;
} sk_scratch;

// A thread has one for a stage, one for an operation that keeps something across its stages, one
// for a copy of the input that passes from one operation to another, and one each for labels and
// runs that do.
enum {
    SK_STAGE_SCRATCH,
    SK_OUTER_SCRATCH,
    SK_COPY_SCRATCH,
    SK_LABEL_SCRATCH,
    SK_RUN_SCRATCH,
    SK_SCRATCHES
};

skerry_status sk_scratch_reserve(sk_scratch *scratch, size_t size);
void sk_scratch_release(sk_scratch *scratch);

// Cuts one block of memory into aligned parts. With a `base` of 0 it only adds up their sizes.
typedef struct {
    uintptr_t base;
    size_t used, alignment;
} sk_carver;

static inline void *sk_carve(sk_carver *space, size_t bytes) {
    void *part = (void *)(space->base + space->used);
    space->used += (bytes + space->alignment - 1) & ~(space->alignment - 1);
    return part;
}
