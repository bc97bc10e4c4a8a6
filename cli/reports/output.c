// JSON, CSV and messages for the device commands.
#include "reports/output.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool has_peer_access(const skerry_record *from, const skerry_record *to) {
    const skerry_field *peers = skerry_record_field(from, "peers");
    for (size_t i = 0; i < peers->count; i++)
        if ((double)peers->items[i] == number_of(to, "ordinal")) return true;
    return false;
}

static json_t *field_to_json(const skerry_field *field) {
    switch (field->kind) {
    case SKERRY_FIELD_TEXT: return json_string(field->text);
    case SKERRY_FIELD_FLAG: return json_boolean(field->number != 0);
    case SKERRY_FIELD_INTEGER: return json_integer((json_int_t)field->number);
    case SKERRY_FIELD_REAL: return json_real(field->number);
    case SKERRY_FIELD_UNKNOWN: return json_null();
    case SKERRY_FIELD_LIST: break;
    }
    json_t *list = json_array();
    for (size_t i = 0; i < field->count; i++)
        json_array_append_new(list, json_integer(field->items[i]));
    return list;
}

static json_t *records_to_json(const skerry_record *records, size_t count) {
    json_t *list = json_array();
    int failed = 0;
    for (size_t i = 0; i < count; i++) {
        json_t *object = json_object();
        for (const skerry_field *field = records[i].fields;
             field < records[i].fields + records[i].count; field++)
            failed |= json_object_set_new(object, field->key, field_to_json(field));
        failed |= json_array_append_new(list, object);
    }
    if (failed) json_decref(list);
    return failed ? NULL : list;
}

void print_json(const skerry_report *findings, const char *rows_key, bool with_verdict) {
    json_t *root = json_pack("{s:o, s:o, s:o*}", rows_key,
                             records_to_json(findings->rows, findings->row_count), "problems",
                             records_to_json(findings->problems, findings->problem_count), "ok",
                             with_verdict ? json_boolean(!findings->failed) : NULL);
    if (!root) fatal_error("out of memory");
    json_dumpf(root, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    putchar('\n');
    json_decref(root);
}

// An apostrophe keeps a spreadsheet from taking a name for a formula.
static void print_csv_text(const char *text) {
    const bool quoted = strpbrk(text, ",\"");
    if (quoted) putchar('"');
    if (*text && strchr("=+-@", *text)) putchar('\'');
    for (; *text; text++) {
        if (*text == '"') putchar('"');
        putchar(*text);
    }
    if (quoted) putchar('"');
}

static void print_csv_value(const skerry_field *field) {
    if (field->kind == SKERRY_FIELD_TEXT) print_csv_text(field->text);
    if (field->kind == SKERRY_FIELD_FLAG) fputs(field->number ? "true" : "false", stdout);
    if (field->kind == SKERRY_FIELD_INTEGER) printf("%.0f", field->number);
    if (field->kind == SKERRY_FIELD_REAL) printf("%.6g", field->number);
}

void print_csv(const skerry_report *findings) {
    for (size_t line = 0; findings->row_count && line <= findings->row_count; line++) {
        const skerry_record *row = &findings->rows[line ? line - 1 : 0];
        for (size_t i = 0; i < row->count; i++) {
            if (line)
                print_csv_value(&row->fields[i]);
            else
                fputs(row->fields[i].key, stdout);
            putchar(i + 1 < row->count ? ',' : '\n');
        }
    }
}

void print_problems(const skerry_report *findings) {
    fflush(stdout);
    for (size_t i = 0; i < findings->problem_count; i++) {
        const skerry_record *problem = &findings->problems[i];
        const char *device = text_of(problem, "device");
        report("%s: %s", *device ? device : "no usable GPU", text_of(problem, "cause"));
        report("%s", text_of(problem, "fix"));
    }
}

// The library reports faults in the report, so all that it refuses is a flag, a size or a device.
void require_report(skerry_status status) {
    if (status) require_success(status == SKERRY_ERROR_DEVICE ? status : SKERRY_ERROR_ARGUMENT);
}

bool show_progress(void *verb, size_t done, size_t total) {
    if (!isatty(STDERR_FILENO)) return true;
    fputs("\r\033[K", stderr);
    if (done < total) fprintf(stderr, "%s: %zu of %zu", (const char *)verb, done, total);
    return true;
}
