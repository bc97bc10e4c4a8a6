// A file's values as the labels that the calls on pairs take.
#pragma once

#include "options/settings.h"

// Leaves integers or bools with 0 as the background, in a picture that has been interpreted.
bool make_labels(picture *source, const read_options *reading, const settings *asked);
