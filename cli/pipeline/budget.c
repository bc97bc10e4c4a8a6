// The memory that the machine, the container and the user allow.
#include "pipeline/budget.h"

#include "options/choosing.h"

#include <math.h>
#include <unistd.h>

static double resident_bytes(void) {
    double pages = 0;
    FILE *file = fopen("/proc/self/statm", "re");
    if (file && fscanf(file, "%*f %lf", &pages) != 1) pages = 0;
    if (file) fclose(file);
    return pages * (double)sysconf(_SC_PAGESIZE);
}

// The program's own share is what it holds now, and a little for threads and buffers.
double find_budget(uint64_t asked) {
    enum { SPARE_BYTES = 8 << 20 };
    const double usable = (double)skerry_memory_limit();
    if (!asked) return usable;
    const double most = fmin((double)asked, usable);
    return most - fmin(resident_bytes() + SPARE_BYTES, most / 2);
}

bool refuse_memory(const settings *asked, const char *what, double needed, double available,
                   const char *remedy) {
    const phrase lack = format_phrase("needs at least %s of memory, and there are %s",
                                      rounded_size(needed).text, rounded_size(available).text);
    if (asked->writes != HOLDS_LABELS) return FAIL("%s %s", what, lack.text);
    if (needs_whole_image(asked))
        return FAIL("%s %s; %s cannot work in slabs", what, lack.text,
                    whole_image_options(asked).text);
    return FAIL("%s %s; %s", what, lack.text, remedy);
}

double row_bytes_a_pixel(const settings *asked) {
    enum { ROW_BYTES = 6, MEDIAN_BYTES = 8 };
    if (!chooses_by_rows(asked) && !asked->columns_need_whole_image && !asked->names_intensities)
        return 0;
    return ROW_BYTES + (uses_column(asked, "intensity_median") ? MEDIAN_BYTES : 0);
}

double decoded_file_bytes(const char *path) {
    const file_format format = path ? format_of_name(path, NULL) : FORMAT_UNKNOWN;
    if (format == FORMAT_UNKNOWN || format == FORMAT_NPY || format == FORMAT_RAW) return 0;
    return (double)facts_of(path).size;
}
