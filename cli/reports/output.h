// Printing reports: what the device commands share.
#pragma once

#include "options/options.h"
#include "options/sizes.h"

static inline const char *text_of(const skerry_record *record, const char *key) {
    return skerry_record_field(record, key)->text;
}

static inline double number_of(const skerry_record *record, const char *key) {
    return skerry_record_field(record, key)->number;
}

static inline bool is_known(const skerry_record *record, const char *key) {
    return skerry_record_field(record, key)->kind != SKERRY_FIELD_UNKNOWN;
}

bool has_peer_access(const skerry_record *from, const skerry_record *to);

// Prints the rows under the name `rows_key`, and the problems.
void print_json(const skerry_report *findings, const char *rows_key, bool with_verdict);
void print_csv(const skerry_report *findings);

// Gives each cause and fix on standard error.
void print_problems(const skerry_report *findings);

// Exits if a call that makes a report has failed.
void require_report(skerry_status status);

// A skerry_progress that keeps one line up to date, if standard error is a terminal.
bool show_progress(void *verb, size_t done, size_t total);
