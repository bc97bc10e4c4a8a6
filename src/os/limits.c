// Reads the limits on cores and memory.
#include "os/host.h"

#include "os/threads.h"
#include "skerry.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// Number `index` of a file. It is 0 if that is missing, or "max".
static int64_t read_number(const char *folder, const char *name, int index) {
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    int64_t numbers[2] = {0};
    if (!file) return 0;
    const int found = fscanf(file, "%" SCNd64 " %" SCNd64, &numbers[0], &numbers[1]);
    fclose(file);
    return found > index ? numbers[index] : 0;
}

static void cap(int64_t *limit, int64_t amount, int64_t unit) {
    if (amount > 0 && unit > 0 && (amount - 1) / unit < *limit) *limit = (amount - 1) / unit + 1;
}

// A folder has the files of one version only.
static void apply_group(sk_limits *limits, const char *folder, bool is_unified) {
    if (is_unified) {
        cap(&limits->cores, read_number(folder, "cpu.max", 0), read_number(folder, "cpu.max", 1));
        cap(&limits->bytes, read_number(folder, "memory.max", 0), 1);
        cap(&limits->bytes, read_number(folder, "memory.high", 0), 1);
    } else {
        cap(&limits->cores, read_number(folder, "cpu.cfs_quota_us", 0),
            read_number(folder, "cpu.cfs_period_us", 0));
        cap(&limits->bytes, read_number(folder, "memory.limit_in_bytes", 0), 1);
    }
}

// A line is "number:controllers:group". Version 2 names no controllers. In a container the group's
// own folder may be missing, and the mount's root then holds its limits.
static void apply_hierarchy(sk_limits *limits, const char *root, char *line) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":"), *group = strsep(&line, "\n");
    if (!group || (*controllers && !strstr(controllers, "cpu") && !strstr(controllers, "memory")))
        return;
    char folder[PATH_MAX];
    const int mount = snprintf(folder, PATH_MAX / 2, "%s/sys/fs/cgroup/%s", root, controllers);
    if (mount >= PATH_MAX / 2) return;
    snprintf(folder + mount, PATH_MAX / 2, "%s/", strcmp(group, "/") ? group : "");
    for (char *slash; (slash = strrchr(folder + mount, '/'));) {
        *slash = '\0';
        apply_group(limits, folder, !*controllers);
    }
}

sk_limits sk_cgroup_limits(const char *root) {
    sk_limits limits = {INT64_MAX, INT64_MAX};
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    while (file && fgets(line, sizeof line, file)) apply_hierarchy(&limits, root, line);
    if (file) fclose(file);
    return limits;
}

int skerry_default_threads(void) {
    sk_cpus allowed;
    int64_t cores = sk_cgroup_limits("").cores;
    cap(&cores, sk_get_affinity(&allowed) ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN), 1);
    return (int)cores;
}

size_t skerry_memory_limit(void) {
    int64_t bytes = sk_cgroup_limits("").bytes;
    cap(&bytes, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), 1);
    struct rlimit limit;
    if (!getrlimit(RLIMIT_AS, &limit)) cap(&bytes, (int64_t)limit.rlim_cur, 1);
    if (!getrlimit(RLIMIT_DATA, &limit)) cap(&bytes, (int64_t)limit.rlim_cur, 1);
    return (size_t)bytes;
}
