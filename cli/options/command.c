// What all commands share: the walk through their options, and messages.
#include "options/command.h"

#include "formats/elements.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_WORD = 40 };

const command *running_command;

const option_row *option_at(const command *self, int index) {
    for (const option_group *group = self->groups; group->rows; group++)
        for (const option_row *row = group->rows; row->name; row++)
            if (!index--) return row;
    return NULL;
}

bool has_optional_value(const option_row *row) {
    return row->value && !strncmp(row->value, "[=", 2);
}

void print_on_one_line(FILE *stream, const char *text) {
    for (;; text++) {
        int plain = 0;
        while (!iscntrl((unsigned char)text[plain])) plain++;
        fwrite(text, 1, plain, stream);
        text += plain;
        if (!*text) return;
        fprintf(stream, *text == '\n' ? "\\n" : "\\x%02x", *text);
    }
}

static void report_list(const char *format, va_list arguments) {
    char message[3 * PATH_MAX];
    vsnprintf(message, sizeof message, format, arguments);
    fputs("skerry: ", stderr);
    print_on_one_line(stderr, message);
    fputc('\n', stderr);
}

void report(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_list(format, arguments);
    va_end(arguments);
}

void usage_error(const char *format, ...) {
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    report_list(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Run 'skerry %s --help' for the options.\n", running_command->name);
    exit(EXIT_USAGE);
}

void end_program(int status) {
    if (fflush(stdout) == 0 && !ferror(stdout)) exit(status);
    report("could not write to standard output");
    exit(EXIT_WORK_FAILED);
}

void fatal_error(const char *format, ...) {
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    report_list(format, arguments);
    va_end(arguments);
    end_program(EXIT_WORK_FAILED);
}

void require_success(skerry_status status) {
    if (status == SKERRY_ERROR_ARGUMENT) usage_error("%s", skerry_error_message());
    if (status) fatal_error("%s", skerry_error_message());
}

// The fewest insertions, deletions, replacements and swaps of neighbours, ignoring case.
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (int i = 0; i <= a_length; i++) {
        for (int k = 0; k <= b_length; k++) {
            cost[i][k] = i + k;
            if (!i || !k) continue;
            const int replaced = cost[i - 1][k - 1] + (tolower(a[i - 1]) != tolower(b[k - 1]));
            cost[i][k] = MIN(replaced, MIN(cost[i - 1][k], cost[i][k - 1]) + 1);
            if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1])
                cost[i][k] = MIN(cost[i][k], cost[i - 2][k - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

void offer_word(suggestion *search, const char *word) {
    const size_t typed = strcspn(search->typed, "="), length = strlen(word);
    if (!typed || typed > LONGEST_WORD || length > LONGEST_WORD) return;
    const int distance = edit_distance(search->typed, (int)typed, word, (int)length);
    const bool near =
        distance <= (int)(length + 2) / 3 || !strncmp(search->typed, word, MIN(typed, length));
    if (near && (!search->best || distance < search->distance))
        *search = (suggestion){search->typed, word, distance};
}
