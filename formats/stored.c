// Reads and writes at offsets. Unlike a mapping, that leaves no pages in the program's memory.
#include "formats/stored.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

FILE *open_temporary(const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.skerry-XXXXXX", folder);
    const int descriptor = mkostemp(path, O_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (!file) set_failure("could not make a temporary file in %s: %s", folder, strerror(errno));
    if (descriptor >= 0) unlink(path);
    if (descriptor >= 0 && !file) close(descriptor);
    return file;
}

bool read_at(int file, int64_t offset, void *to, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t got = pread(file, (char *)to + done, size - done, offset + (off_t)done);
        if (got <= 0)
            return FAIL("could not read it: %s", got ? strerror(errno) : "it has become shorter");
        done += got;
    }
    return true;
}

bool write_at(int file, int64_t offset, const void *from, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t put =
            pwrite(file, (const char *)from + done, size - done, offset + (off_t)done);
        if (put < 0) return FAIL("could not write a temporary file: %s", strerror(errno));
        done += put;
    }
    return true;
}

bool read_elements(const raster *from, int64_t first, int64_t count, void *to) {
    const int64_t size = (int64_t)skerry_type_size(from->type);
    if (!from->stored.file)
        return memcpy(to, (const char *)from->data + first * size, count * size);
    if (!read_at(fileno(from->stored.file), from->stored.offset + first * size, to, count * size))
        return false;
    if (from->stored.swapped) swap_bytes(to, size, count);
    return true;
}

bool next_piece(raster_pieces *piece) {
    static _Thread_local uint64_t buffer[1 << 13];
    const raster *source = piece->source;
    const int64_t size = (int64_t)skerry_type_size(source->type);
    piece->first += piece->count;
    piece->count = piece->end - piece->first;
    if (!piece->count) return false;
    if (!source->stored.file) {
        piece->data = (const char *)source->data + piece->first * size;
        return true;
    }
    piece->count = MIN(piece->count, (int64_t)sizeof buffer / size);
    piece->data = buffer;
    return read_elements(source, piece->first, piece->count, buffer);
}
