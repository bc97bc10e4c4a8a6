// Aligned memory, and the pages behind it.
#pragma once

#include <stddef.h>

// NULL on failure. Only sk_free_aligned may release it.
void *sk_allocate_aligned(size_t size, size_t alignment);
void sk_free_aligned(void *data);

// Asks for huge pages behind a large buffer: faulting in 4 KiB pages costs more than labelling.
void sk_prefer_huge_pages(void *data, size_t size);

// Gives the system the freed pages that the allocator keeps.
void sk_trim_heap(void);
