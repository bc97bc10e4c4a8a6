// Aligned memory, and the pages behind it.
#include "os/pages.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

void *sk_allocate_aligned(size_t size, size_t alignment) {
    void *data;
    return posix_memalign(&data, alignment, size) ? NULL : data;
}

void sk_free_aligned(void *data) { free(data); }

void sk_prefer_huge_pages(void *data, size_t size) {
    enum { HUGE_PAGE = 2 << 20 };
    const uintptr_t first = ((uintptr_t)data + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    const uintptr_t end = ((uintptr_t)data + size) / HUGE_PAGE * HUGE_PAGE;
    if (first < end) madvise((void *)first, end - first, MADV_HUGEPAGE);
}

void sk_trim_heap(void) {
#ifdef __GLIBC__
    malloc_trim(0); // its arenas keep freed pages for each thread
#endif
}
