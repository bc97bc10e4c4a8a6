// Maps files. Touching a page that a file has lost raises SIGBUS, whose handler puts zeros there.
#include "formats/mapping.h"

#include "formats/elements.h"
#include "formats/files.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// Smaller files are quicker to copy than to map.
enum { LEAST_MAPPED_BYTES = 1 << 16 };

// The handler walks the list without the lock, so entries are reused and never freed.
typedef struct mapping {
    _Atomic(char *) start; // NULL while the entry is unused
    atomic_size_t size;
    atomic_bool lost_pages;
    const char *path;
    struct stat status;
    struct mapping *next;
} mapping;

static _Atomic(mapping *) mappings;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction earlier_action;
static size_t page_size;

static void replace_lost_pages(int number, siginfo_t *fault, void *unused) {
    (void)unused;
    for (mapping *entry = mappings; entry && fault->si_code > 0; entry = entry->next) {
        char *start = entry->start;
        const size_t size = entry->size, offset = (uintptr_t)fault->si_addr - (uintptr_t)start;
        if (!start || offset >= size || entry->start != start) continue;
        entry->lost_pages = true;
        const size_t kept = offset - offset % page_size;
        if (mmap(start + kept, size - kept, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1,
                 0) != MAP_FAILED)
            return;
    }
    sigaction(number, &earlier_action, NULL);
    raise(number);
}

static mapping *find_mapping(const void *start) {
    mapping *entry = mappings;
    while (entry && entry->start != start) entry = entry->next;
    return entry;
}

static bool watch(char *start, const char *path, const struct stat *status) {
    pthread_mutex_lock(&lock);
    if (!page_size) {
        page_size = sysconf(_SC_PAGESIZE);
        sigaction(SIGBUS,
                  &(struct sigaction){.sa_sigaction = replace_lost_pages, .sa_flags = SA_SIGINFO},
                  &earlier_action);
    }
    mapping *entry = find_mapping(NULL);
    if (!entry && (entry = calloc(1, sizeof *entry))) {
        entry->next = mappings;
        mappings = entry;
    }
    if (entry) {
        entry->size = status->st_size;
        entry->lost_pages = false;
        entry->path = path;
        entry->status = *status;
        entry->start = start;
    }
    pthread_mutex_unlock(&lock);
    return entry || FAIL("out of memory");
}

static bool take_bytes(int file, const char *path, void **bytes, size_t *size) {
    struct stat status;
    if (fstat(file, &status) || !S_ISREG(status.st_mode)) return FAIL("not a regular file");
    *size = status.st_size;
    if (!*size) return FAIL("the file is empty");
    if (*size < LEAST_MAPPED_BYTES) {
        *bytes = allocate(*size, 1);
        return *bytes && read_at(file, 0, *bytes, *size);
    }
    void *start = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, file, 0);
    if (start == MAP_FAILED) return FAIL("could not read it: %s", strerror(errno));
    *bytes = start;
    return watch(start, path, &status);
}

bool map_file(const char *path, void **bytes, size_t *size) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); // a pipe must not block
    if (file < 0) return FAIL("%s", strerror(errno));
    const bool done = take_bytes(file, path, bytes, size);
    close(file);
    return done;
}

void unmap_file(void *bytes, size_t size) {
    if (!bytes || size < LEAST_MAPPED_BYTES) return free(bytes);
    mapping *entry = find_mapping(bytes);
    if (entry) entry->start = NULL;
    munmap(bytes, size);
}

// A file that loses less than a page, or is written again, raises no signal. One that was removed
// or replaced under its name is still whole.
static bool was_rewritten(const mapping *entry) {
    const struct stat *then = &entry->status;
    struct stat now;
    return !stat(entry->path, &now) && now.st_dev == then->st_dev && now.st_ino == then->st_ino &&
           (now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != then->st_mtim.tv_nsec);
}

bool check_unchanged(const void *bytes) {
    const mapping *entry = bytes ? find_mapping(bytes) : NULL;
    if (entry && was_rewritten(entry))
        return FAIL("the file was truncated or changed while being read");
    return !entry || !entry->lost_pages || FAIL("part of the file could not be read");
}
