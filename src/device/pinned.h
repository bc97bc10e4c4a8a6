// Pinned host memory that calls borrow. Pinning is slow, so what they return is kept for the next
// call of any thread, under one bound for the process.
#pragma once

#include "device/buffer.h"

enum { SK_MOST_KEPT_PINNED = 512 << 20 };

// Replaces a buffer that is zeroed or too small. The caller's context must be attached: see
// state.h. `pinned_anew` is NULL, or is set if no kept buffer would do.
skerry_status sk_pinned_borrow(sk_buffer *buffer, int gpu, size_t size, bool *pinned_anew);

// No GPU may be using the buffer. It is left zeroed, and may be so already.
void sk_pinned_return(sk_buffer *buffer);

void sk_release_kept_pinned(void);
