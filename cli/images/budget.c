// The memory that the machine, the container and the user allow.
#include "images/budget.h"

#include <math.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

// The number after `skipped` others, or infinity if there is none, as for a limit of "max".
static double number_in_file(const char *path, int skipped) {
    double number = INFINITY;
    FILE *file = fopen(path, "re");
    for (int i = 0; file && i <= skipped; i++)
        if (fscanf(file, "%lf", &number) != 1) number = INFINITY;
    if (file) fclose(file);
    return number;
}

static double usable_memory(void) {
    struct rlimit address_space;
    getrlimit(RLIMIT_AS, &address_space);
    const double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const double container = fmin(number_in_file("/sys/fs/cgroup/memory.max", 0),
                                  number_in_file("/sys/fs/cgroup/memory/memory.limit_in_bytes", 0));
    return fmin(fmin(installed, container), (double)address_space.rlim_cur);
}

// The program's own share is what it holds now, and a little for threads and buffers.
double find_budget(uint64_t asked) {
    enum { SPARE_BYTES = 8 << 20 };
    if (!asked) return usable_memory();
    const double resident = number_in_file("/proc/self/statm", 1) * (double)sysconf(_SC_PAGESIZE);
    const double most = fmin((double)asked, usable_memory());
    return most - fmin(resident + SPARE_BYTES, most / 2);
}
