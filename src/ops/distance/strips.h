// Sweeping on the CPU, which takes a strip of neighbouring columns at a time.
#pragma once

#include "core/cpu.h"
#include "image/backends.h"
#include "ops/distance/results.h"

enum { SK_STRIP = 64 }; // columns; a multiple of 32

// Sweeps the strip whose first pixel is `corner`. For SK_Y, `buffer` has room for a cost for each
// of its pixels, and SK_SPARE_BYTES. It stops early if the call is interrupted.
typedef void sk_strip_sweep(const sk_field *field, const sk_sweep *sweep, sk_pixel corner,
                            void *buffer);

SK_DECLARE_VARIANTS(sk_strip_sweep, sk_sweep_strip);

// Fills in the field's masks, from those that labelling packs.
skerry_status sk_pack_field(const sk_host_task *task, sk_field *field, bool *several);
