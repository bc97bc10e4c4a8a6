// Building reports.
#pragma once

#include "device/diagnosis.h"
#include "skerry.h"

// A record under construction. It points to its keys, which are static, and to its texts.
typedef struct {
    skerry_field fields[80];
    int64_t items[128];
    size_t count, item_count;
} sk_record;

// Empty or NULL text, a negative integer or flag, and a real that is not finite are unknown.
void sk_put_text(sk_record *record, const char *key, const char *text);
void sk_put_flag(sk_record *record, const char *key, int flag);
void sk_put_integer(sk_record *record, const char *key, int64_t integer);
void sk_put_real(sk_record *record, const char *key, double real);
void sk_put_list(sk_record *record, const char *key, const int64_t *items, size_t count);

// Sets `*report` to an empty report, or to NULL.
skerry_status sk_report_create(skerry_report **report);

// Returns `status`, and takes the report back unless that is SKERRY_OK.
skerry_status sk_report_finish(skerry_report **report, skerry_status status);

skerry_status sk_report_add_row(skerry_report *report, const sk_record *row);

// `device` is NULL for a problem of the whole machine. One that is already there is not repeated.
skerry_status sk_report_add_problem(skerry_report *report, const char *device,
                                    const sk_problem *problem);

// Adds the failure that this thread has just met, and marks the report as failed.
skerry_status sk_report_add_failure(skerry_report *report, const char *device,
                                    skerry_status status);
