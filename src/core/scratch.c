// The blocks that are kept lie in slots that threads swap. There is no lock, which a forked child
// could inherit while it is held. A block that is kept starts with its size.
#include "core/scratch.h"

#include <stdatomic.h>

enum { SLOTS = 64 };

static size_t *_Atomic slots[SLOTS];
static atomic_size_t kept_bytes;

// Any block, or an empty one if none is kept.
static sk_scratch take(void) {
    for (int slot = 0; slot < SLOTS; slot++) {
        size_t *block = slots[slot] ? atomic_exchange(&slots[slot], NULL) : NULL;
        if (!block) continue;
        kept_bytes -= *block;
        return (sk_scratch){block, *block};
    }
    return (sk_scratch){0};
}

static bool release_one(void) {
    void *block = take().data;
    const bool found = block;
    sk_free_aligned(block);
    return found;
}

static bool keep(size_t *block, size_t size) {
    *block = size;
    for (kept_bytes += size; kept_bytes > SK_MOST_KEPT_BYTES && release_one();) continue;
    for (int slot = 0; slot < SLOTS && kept_bytes <= SK_MOST_KEPT_BYTES; slot++) {
        size_t *vacant = NULL;
        if (atomic_compare_exchange_strong(&slots[slot], &vacant, block)) return true;
    }
    kept_bytes -= size;
    return false;
}

skerry_status sk_scratch_borrow(sk_scratch *scratch, size_t size) {
    if (size > scratch->size && size > SK_MOST_OWN_BYTES) {
        sk_scratch_release(scratch);
        *scratch = take();
    }
    return sk_scratch_reserve(scratch, size);
}

void sk_scratch_return(sk_scratch *scratch) {
    if (scratch->size <= SK_MOST_OWN_BYTES) return;
    if (scratch->size <= SK_MOST_KEPT_BYTES && keep(scratch->data, scratch->size))
        scratch->data = NULL;
    sk_scratch_release(scratch);
}

size_t sk_kept_scratch_bytes(void) { return kept_bytes; }

void sk_release_kept_scratch(void) {
    while (release_one()) continue;
}
