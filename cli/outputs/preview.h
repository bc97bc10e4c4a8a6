// A colour picture of labels.
#pragma once

#include "formats/picture.h"

// Draws one image of `labels` into the zeroed `preview`: a 2D image as it is, and a volume as its
// three middle slices side by side.
bool draw_preview(const skerry_array *labels, const geometry *shape, picture *preview);

// The memory that it takes.
double preview_bytes(const skerry_array *labels, const geometry *shape);
