// Temporary files, and reads and writes that record the cause of a failure.
#pragma once

#include "formats/failure.h"

#include <stdint.h>
#include <stdio.h>

// A file without a name in that folder, or NULL. It disappears when closed.
FILE *open_temporary(const char *folder);

// These fail unless all bytes are transferred.
bool read_at(int file, int64_t offset, void *to, size_t size);
bool write_at(int file, int64_t offset, const void *from, size_t size);

bool write_bytes(FILE *file, const void *data, size_t size);

// Gives false if this or any earlier write failed.
bool flush_file(FILE *file);

// Records errno as the cause of a failed write, and is false.
bool write_failed(void);
