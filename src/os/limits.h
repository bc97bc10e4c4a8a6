// What a container, a batch system or systemd lets this process use.
#pragma once

#include <stdint.h>

// INT64_MAX where there is no limit.
typedef struct {
    int64_t cores, bytes;
} sk_limits;

// The least of the limits of the process's cgroups and all their ancestors. `root` is "" unless a
// test has made its own /proc and /sys.
sk_limits sk_cgroup_limits(const char *root);
