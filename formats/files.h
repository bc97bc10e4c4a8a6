// Facts of files, temporary files, and reads and writes that record the cause of a failure.
#pragma once

#include "formats/failure.h"

#include <stdint.h>
#include <stdio.h>

// All zero where a path leads nowhere.
typedef struct {
    bool exists, is_regular, is_folder, is_stream; // the last is a pipe or a terminal, say
    int64_t size;
    uint64_t device, inode; // the same for every name of one file
} file_facts;

file_facts facts_of(const char *path);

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
