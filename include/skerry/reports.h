/* Reports on devices: what is there, how fast it is, and whether it works. */
#ifndef SKERRY_REPORTS_H
#define SKERRY_REPORTS_H

#include "core.h"

/* One named value. docs/gpu-checks.md lists the keys, and later versions may add to them. */
typedef struct {
    const char *key;
    enum {
        SKERRY_FIELD_UNKNOWN = 0, /* not known, or it does not apply */
        SKERRY_FIELD_TEXT,        /* `text`, in printable ASCII */
        SKERRY_FIELD_FLAG,        /* `number`: 0 or 1 */
        SKERRY_FIELD_INTEGER,     /* `number`: whole and exact */
        SKERRY_FIELD_REAL,        /* `number`: finite */
        SKERRY_FIELD_LIST         /* `count` of `items` */
    } kind;
    const char *text;
    double number;
    const int64_t *items;
    size_t count;
} skerry_field;

typedef struct {
    const skerry_field *fields;
    size_t count;
} skerry_record;

/* What a machine has, or how it performed. A missing or faulty GPU does not make the calls below
 * fail: it is one of the report's problems, each of which has a "cause" and a "fix". */
typedef struct {
    const skerry_record *rows, *problems;
    size_t row_count, problem_count;
    bool failed; /* a GPU could not be read, a transfer went wrong, or a check failed */
} skerry_report;

SKERRY_API void skerry_report_destroy(skerry_report *report);

/* A record's field. It is never NULL: a key that the record lacks gives an unknown field, whose
 * text is empty and whose number is 0. */
SKERRY_API const skerry_field *skerry_record_field(const skerry_record *record, const char *key);

/* One row for the host, then one for each GPU. */
SKERRY_API skerry_status skerry_devices(skerry_report **report);

/* Called on the calling thread after each of `total` steps. Returning false stops the work, and
 * the report then holds what was finished. */
typedef bool skerry_progress(void *data, size_t done, size_t total);

enum { SKERRY_MAX_SIZES = 100000 };

typedef struct {
    /* "cpu", "cuda", "cuda:1", or a list. NULL or "auto" means the host and every usable GPU. A
     * named device that is missing is an error. */
    const char *device;
    /* A comma-separated list from "host_to_device", "device_to_host", "both_ways", "within_device",
     * "between_devices", "within_host" and "latency". NULL means all that apply. */
    const char *routes;
    /* A list from "pinned", "pageable" and "write_combined". NULL means all. */
    const char *memory;
    /* The bytes in a copy. Without any, one large size that fits the free memory is chosen. */
    const uint64_t *sizes;
    size_t size_count;
    /* Also measures smaller sizes, from 1000 bytes up. It takes at most one size, and narrows the
     * defaults to pinned memory, each GPU alone, and routes that have one direction and one GPU. */
    bool sweep;
    bool only_together; /* runs the GPUs at once, and not each alone too */
    bool host_clock;    /* times with the host's clock rather than CUDA events */
    skerry_progress *progress;
    void *progress_data;
    uint64_t reserved[8]; /* must be zero */
} skerry_bandwidth_options;

/* Times and verifies copies: one row for each route, kind of memory, set of GPUs and size. A size
 * that does not fit is refused with SKERRY_ERROR_MEMORY before anything is measured. */
SKERRY_API skerry_status skerry_bandwidth(skerry_context *context,
                                          const skerry_bandwidth_options *options,
                                          skerry_report **report);

typedef struct {
    const char *device; /* "cuda:1" or a list of GPUs. NULL, "auto" or "cuda" means all. */
    skerry_progress *progress;
    void *progress_data;
    uint64_t reserved[8]; /* must be zero */
} skerry_check_options;

/* Tests the driver and each GPU: one row for each check, whose "verdict" is "pass", "warn" or
 * "fail". With no usable GPU the report has failed. It changes no setting of any GPU. */
SKERRY_API skerry_status skerry_check(skerry_context *context, const skerry_check_options *options,
                                      skerry_report **report);

#endif
