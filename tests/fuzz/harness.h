// What the fuzz targets share.
#pragma once

#include "formats/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// Runs a reader on the bytes. It aborts unless the reader names a cause or gives arrays that can be
// read in full and interpreted.
void try_reader(bool (*read)(file_reading *in), const char *path, raw_layout layout,
                const uint8_t *bytes, size_t size);
