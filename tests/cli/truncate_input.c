// Cuts the file that TRUNCATED_FILE names to TRUNCATED_SIZE bytes, as soon as the program maps it.
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

__typeof__(mmap) __real_mmap, __wrap_mmap;

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
    void *mapping = __real_mmap(address, size, protection, flags, file, offset);
    if (file < 0) return mapping;
    const char *path = getenv("TRUNCATED_FILE"), *length = getenv("TRUNCATED_SIZE");
    struct stat mapped, named;
    if (path && length && !fstat(file, &mapped) && !stat(path, &named) &&
        mapped.st_ino == named.st_ino && truncate(path, strtoll(length, NULL, 10)))
        abort();
    return mapping;
}
