// What the host is, and what a container, a batch system or systemd lets this process use.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SK_UNKNOWN = -1 }; // a fact of the host or of a GPU that the system does not tell

typedef struct {
    char name[128]; // the processor's
    char architecture[65], kernel[65];
    int cores, numa_nodes;
    int64_t memory_bytes, free_bytes; // both capped by a container's limit
    int64_t cache_bytes;              // the last level; it may be SK_UNKNOWN
} sk_host_facts;

void sk_read_host_facts(sk_host_facts *facts);

// Whether this is Linux inside Windows, which lends it the GPU driver.
bool sk_is_wsl(void);

// INT64_MAX where there is no limit.
typedef struct {
    int64_t cores, bytes;
} sk_limits;

// The least of the limits of the process's cgroups and all their ancestors. `root` is "" unless a
// test has made its own /proc and /sys.
sk_limits sk_cgroup_limits(const char *root);
