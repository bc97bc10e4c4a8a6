// Reading the host's facts from Linux.
#include "os/host.h"

#include "skerry.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <unistd.h>

// Finds the first line of a file that `format` matches, and stores its one conversion.
static bool scan_file(const char *path, const char *format, void *value) {
    FILE *file = fopen(path, "re");
    if (!file) return false;
    char line[256];
    bool found = false;
    while (!found && fgets(line, sizeof line, file)) found = sscanf(line, format, value) == 1;
    fclose(file);
    return found;
}

// The kernel ends a process that passes its container's limit, whatever the machine has free.
static void cap_by_container(sk_host_facts *facts) {
    long long limit = 0, used = 0;
    if (scan_file("/sys/fs/cgroup/memory.max", "%lld", &limit))
        scan_file("/sys/fs/cgroup/memory.stat", "anon %lld", &used);
    else if (scan_file("/sys/fs/cgroup/memory/memory.limit_in_bytes", "%lld", &limit))
        scan_file("/sys/fs/cgroup/memory/memory.stat", "total_rss %lld", &used);
    else
        return;
    facts->memory_bytes = MIN(facts->memory_bytes, limit);
    facts->free_bytes = MIN(facts->free_bytes, MAX(limit - used, 0));
}

static int count_numa_nodes(void) {
    glob_t nodes;
    if (glob("/sys/devices/system/node/node[0-9]*", GLOB_NOSORT, NULL, &nodes)) return 1;
    const int count = (int)nodes.gl_pathc;
    globfree(&nodes);
    return count;
}

void sk_read_host_facts(sk_host_facts *facts) {
    *facts = (sk_host_facts){.cores = skerry_default_threads(), .numa_nodes = count_numa_nodes()};
    struct utsname system = {0};
    uname(&system);
    snprintf(facts->architecture, sizeof facts->architecture, "%s", system.machine);
    snprintf(facts->kernel, sizeof facts->kernel, "%s", system.release);
    if (!scan_file("/proc/cpuinfo", "model name : %127[^\n]", facts->name)) // Arm has none
        snprintf(facts->name, sizeof facts->name, "%s processor", system.machine);

    const int64_t page = sysconf(_SC_PAGESIZE);
    long long kilobytes = 0;
    facts->memory_bytes = page * sysconf(_SC_PHYS_PAGES);
    facts->free_bytes = scan_file("/proc/meminfo", "MemAvailable: %lld", &kilobytes)
                            ? 1024 * kilobytes
                            : page * sysconf(_SC_AVPHYS_PAGES);
    cap_by_container(facts);

    facts->cache_bytes = SK_UNKNOWN;
    for (int index = 0; index < 5; index++) {
        char path[64];
        snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%d/size", index);
        if (scan_file(path, "%lld", &kilobytes))
            facts->cache_bytes = MAX(facts->cache_bytes, 1024 * kilobytes);
    }
}

bool sk_is_wsl(void) { return getenv("WSL_DISTRO_NAME") || access("/dev/dxg", F_OK) == 0; }
