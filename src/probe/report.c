// The memory of reports.
#include "probe/report.h"

#include "core/memory.h"
#include "core/status.h"
#include "device/driver.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void put(sk_record *record, const char *key, bool known, skerry_field field) {
    if (!known) field = (skerry_field){0};
    field.key = key;
    if (!field.text) field.text = "";
    record->fields[record->count++] = field;
}

void sk_put_text(sk_record *record, const char *key, const char *text) {
    put(record, key, text && *text, (skerry_field){.kind = SKERRY_FIELD_TEXT, .text = text});
}

void sk_put_flag(sk_record *record, const char *key, int flag) {
    put(record, key, flag >= 0, (skerry_field){.kind = SKERRY_FIELD_FLAG, .number = flag != 0});
}

void sk_put_integer(sk_record *record, const char *key, int64_t integer) {
    put(record, key, integer >= 0,
        (skerry_field){.kind = SKERRY_FIELD_INTEGER, .number = (double)integer});
}

void sk_put_real(sk_record *record, const char *key, double real) {
    put(record, key, isfinite(real), (skerry_field){.kind = SKERRY_FIELD_REAL, .number = real});
}

void sk_put_list(sk_record *record, const char *key, const int64_t *items, size_t count) {
    int64_t *kept = record->items + record->item_count;
    bool known = true;
    for (size_t i = 0; i < count; i++) known &= (kept[i] = items[i]) >= 0;
    record->item_count += count;
    put(record, key, known,
        (skerry_field){.kind = SKERRY_FIELD_LIST, .items = kept, .count = count});
}

// Names and paths come from outside, and must be safe in a terminal and valid in any encoding.
static char *copy_printable(char *to, const char *text) {
    for (; *text; text++) *to++ = *text >= ' ' && *text <= '~' ? *text : '?';
    *to++ = '\0';
    return to;
}

// The copy is one block: the fields, then the items, then the texts.
static skerry_status copy_record(const sk_record *record, skerry_record *copy) {
    size_t bytes = record->count * sizeof(skerry_field) + record->item_count * sizeof(int64_t);
    for (size_t i = 0; i < record->count; i++) bytes += strlen(record->fields[i].text) + 1;
    skerry_field *fields = sk_allocate(1, bytes);
    if (!fields) return SKERRY_ERROR_MEMORY;
    int64_t *items = (int64_t *)(fields + record->count);
    char *texts = (char *)(items + record->item_count);
    memcpy(items, record->items, record->item_count * sizeof *items);
    for (size_t i = 0; i < record->count; i++) {
        const skerry_field *field = &record->fields[i];
        fields[i] = *field;
        fields[i].text = texts;
        texts = copy_printable(texts, field->text);
        if (field->items) fields[i].items = items + (field->items - record->items);
    }
    *copy = (skerry_record){fields, record->count};
    return SKERRY_OK;
}

// An array's capacity is the next power of two, so it is full when its count is such a power.
static skerry_status append(const skerry_record **records, size_t *count, const sk_record *record) {
    if (!*records || (*count & (*count - 1)) == 0) {
        skerry_record *grown = sk_allocate(2 * *count, sizeof *grown);
        if (!grown) return SKERRY_ERROR_MEMORY;
        if (*records) memcpy(grown, *records, *count * sizeof *grown);
        free((void *)*records);
        *records = grown;
    }
    SK_TRY(copy_record(record, (skerry_record *)&(*records)[*count]));
    ++*count;
    return SKERRY_OK;
}

skerry_status sk_report_create(skerry_report **report) {
    if (!report) SK_REFUSE("report is a null pointer");
    *report = sk_allocate(1, sizeof **report);
    return *report ? SKERRY_OK : SKERRY_ERROR_MEMORY;
}

skerry_status sk_report_finish(skerry_report **report, skerry_status status) {
    if (status == SKERRY_OK) return status;
    skerry_report_destroy(*report);
    *report = NULL;
    return status;
}

skerry_status sk_report_add_row(skerry_report *report, const sk_record *row) {
    return append(&report->rows, &report->row_count, row);
}

skerry_status sk_report_add_problem(skerry_report *report, const char *device,
                                    const sk_problem *problem) {
    for (size_t i = 0; i < report->problem_count; i++) {
        const skerry_record *known = &report->problems[i];
        if (!strcmp(skerry_record_field(known, "cause")->text, problem->cause) &&
            !strcmp(skerry_record_field(known, "device")->text, device ? device : ""))
            return SKERRY_OK;
    }
    sk_record record = {0};
    sk_put_text(&record, "device", device);
    sk_put_text(&record, "cause", problem->cause);
    sk_put_text(&record, "fix", problem->fix);
    sk_put_integer(&record, "code", problem->code ? (int64_t)problem->code : -1);
    sk_put_text(&record, "code_text", problem->code_text);
    return append(&report->problems, &report->problem_count, &record);
}

skerry_status sk_report_add_failure(skerry_report *report, const char *device,
                                    skerry_status status) {
    sk_problem problem;
    sk_explain_failure(status, &problem);
    report->failed = true;
    return sk_report_add_problem(report, device, &problem);
}

static void release(const skerry_record *records, size_t count) {
    for (size_t i = 0; i < count; i++) free((void *)records[i].fields);
    free((void *)records);
}

void skerry_report_destroy(skerry_report *report) {
    if (!report) return;
    release(report->rows, report->row_count);
    release(report->problems, report->problem_count);
    free(report);
}

const skerry_field *skerry_record_field(const skerry_record *record, const char *key) {
    static const skerry_field unknown = {.key = "", .text = ""};
    for (size_t i = 0; record && key && i < record->count; i++)
        if (!strcmp(record->fields[i].key, key)) return &record->fields[i];
    return &unknown;
}
