// The calls to the file system. Unlike a mapping, reading at offsets leaves no pages in memory.
#include "formats/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

file_facts facts_of(const char *path) {
    struct stat is;
    if (stat(path, &is)) return (file_facts){0};
    const bool is_stream = S_ISFIFO(is.st_mode) || S_ISCHR(is.st_mode);
    return (file_facts){true,      S_ISREG(is.st_mode), S_ISDIR(is.st_mode),
                        is_stream, is.st_size,          is.st_dev,
                        is.st_ino};
}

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

bool write_failed(void) { return FAIL("%s", strerror(errno)); }

bool write_bytes(FILE *file, const void *data, size_t size) {
    return fwrite(data, 1, size, file) == size || write_failed();
}

bool flush_file(FILE *file) { return (!fflush(file) && !ferror(file)) || write_failed(); }
