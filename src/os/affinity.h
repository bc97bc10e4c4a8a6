// The processors on which the calling thread may run.
#pragma once

#include <sched.h>
#include <stdbool.h>

typedef cpu_set_t sk_cpus; // an array of unsigned long, with a bit for each processor

static inline bool sk_get_affinity(sk_cpus *to) { return !sched_getaffinity(0, sizeof *to, to); }
static inline bool sk_set_affinity(const sk_cpus *to) {
    return !sched_setaffinity(0, sizeof *to, to);
}
