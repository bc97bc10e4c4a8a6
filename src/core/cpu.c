// Processor features and core counts.
#include "core/cpu.h"

#include "core/basics.h"
#include "core/status.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

const char *sk_isa_name(sk_isa isa) {
    static const char *const names[SK_ISA_COUNT] = {"portable", "avx2", "avx512"};
    return names[isa];
}

static sk_isa best_isa(void) {
#ifdef __x86_64__
#define HAS __builtin_cpu_supports
    if (!(HAS("avx2") && HAS("bmi") && HAS("bmi2") && HAS("fma"))) return SK_ISA_PORTABLE;
    const bool ice_lake = HAS("avx512bw") && HAS("avx512vl") && HAS("avx512dq") &&
                          HAS("avx512vbmi") && HAS("avx512vbmi2") && HAS("avx512bitalg") &&
                          HAS("avx512vpopcntdq");
    return ice_lake ? SK_ISA_AVX512 : SK_ISA_AVX2;
#else
    return SK_ISA_PORTABLE;
#endif
}

skerry_status sk_choose_isa(sk_isa *isa) {
    *isa = best_isa();
    const char *cap = getenv("SKERRY_ISA");
    if (!cap || !*cap) return SKERRY_OK;
    for (sk_isa level = 0; level < SK_ISA_COUNT; level++) {
        if (strcmp(cap, sk_isa_name(level)) != 0) continue;
        *isa = SK_MIN(*isa, level);
        return SKERRY_OK;
    }
    return sk_fail(SKERRY_ERROR_ARGUMENT, "SKERRY_ISA is '%s'; use avx512, avx2 or portable", cap);
}

// Reads up to two integers from a cgroup file. What is missing, or "max", stays as it was.
static void read_numbers(const char *folder, const char *name, long *first, long *second) {
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "/sys/fs/cgroup%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file) return;
    long numbers[2];
    const int found = fscanf(file, "%ld %ld", &numbers[0], &numbers[1]);
    if (found > 0) *first = numbers[0];
    if (found > 1) *second = numbers[1];
    fclose(file);
}

static long cap_by_quota(long cores, long quota, long period) {
    return quota > 0 && period > 0 ? SK_MIN(cores, SK_CEIL_DIV(quota, period)) : cores;
}

static long cap_by_cgroups(long cores) {
    long quota = 0, period = 0, unused;
    read_numbers("/cpu", "cpu.cfs_quota_us", &quota, &unused); // version 1, seen from a container
    read_numbers("/cpu", "cpu.cfs_period_us", &period, &unused);
    cores = cap_by_quota(cores, quota, period);

    char line[PATH_MAX], group[PATH_MAX] = "";
    FILE *file = fopen("/proc/self/cgroup", "re");
    while (file && fgets(line, sizeof line, file)) sscanf(line, "0::%[^\n]", group);
    if (file) fclose(file);
    for (;;) { // version 2: the quota of every ancestor applies
        quota = 0;
        read_numbers(group, "cpu.max", &quota, &period);
        cores = cap_by_quota(cores, quota, period);
        char *slash = strrchr(group, '/');
        if (!slash) return cores;
        *slash = '\0';
    }
}

int skerry_default_threads(void) {
    cpu_set_t allowed;
    const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    return (int)cap_by_cgroups(known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN));
}

double sk_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
