// Scratch memory that outlives a call, under one bound for the whole process.
#pragma once

#include "core/memory.h"

enum {
    SK_MOST_OWN_BYTES = 1 << 20,   // that an owner keeps for itself
    SK_MOST_KEPT_BYTES = 512 << 20 // of larger blocks, which all owners share
};

// As sk_scratch_reserve, but a large block may be one that an earlier call has returned.
skerry_status sk_scratch_borrow(sk_scratch *scratch, size_t size);

// Ends a call's use of the scratch. A large block goes to the next call of any thread, in the place
// of older ones if need be.
void sk_scratch_return(sk_scratch *scratch);

size_t sk_kept_scratch_bytes(void);
void sk_release_kept_scratch(void);
