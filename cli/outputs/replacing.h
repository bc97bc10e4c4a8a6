// The check that an output does not take the place of a file that is the user's own.
#pragma once

#include <stdbool.h>

// Whether there is an image file at the path that Skerry did not write, or cannot know as its own.
bool is_foreign_image(const char *path);

// Whether there is a file at the path that is neither named like the text that would replace it,
// nor starts as that does.
bool is_foreign_text(const char *path, const char *extension, const char *opening);
