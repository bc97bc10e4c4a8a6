// Whether views of one buffer have an element in common.
#pragma once

#include "skerry.h"

// False only if no two of the checked arrays share a byte. That can be told of tiles, channels and
// other regular parts of a buffer, in the time of a few sorts.
skerry_status sk_may_share_elements(const skerry_array *arrays, size_t count, bool *shared);
