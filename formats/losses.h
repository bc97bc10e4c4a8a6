// What a format cannot hold of a picture's meaning.
#pragma once

#include "formats/formats.h"

// Adds a note to `notes` that names what writing `content` in that format leaves out, if anything.
void note_losses(picture *notes, const picture *content, file_format format);
