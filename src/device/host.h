// What the host is, and how much of its memory this process may take.
#pragma once

#include "device/unknown.h"

#include <stddef.h>
#include <stdint.h>
#include <sys/utsname.h>

typedef struct {
    char name[128];        // the processor's
    struct utsname system; // the kernel's name, release and architecture
    int cores, numa_nodes;
    int64_t memory_bytes, free_bytes; // both capped by a container's limit
    int64_t cache_bytes;              // the last level; SK_UNKNOWN where the system does not say
} sk_host_facts;

void sk_read_host_facts(sk_host_facts *facts);
