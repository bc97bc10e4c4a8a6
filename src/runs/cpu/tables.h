// Memory for arrays with an entry for each component or value, which may be very many.
#pragma once

#include "core/memory.h"

// As sk_allocate.
static inline void *sk_allocate_table(size_t count, size_t size) {
    void *table = sk_allocate(count, size);
    if (table) sk_prefer_huge_pages(table, count * size);
    return table;
}
