// A colour picture of labels.
#pragma once

#include "outputs/planes.h"

// A colour depends on the label alone. The background is black.
void colour_of(uint64_t label, uint8_t rgb[3]);

// `preview` must be zeroed.
bool draw_preview(const drawing *self, picture *preview);
