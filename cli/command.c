// Messages and option parsing that all commands share.
#include "command.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_WORD = 40 };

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

int usage_error(const command *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_list(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Run 'skerry %s --help' for the options.\n", self->name);
    return EXIT_USAGE;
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

static int refuse_option(const command *self, const char *word) {
    suggestion search = {word + strspn(word, "-")};
    for (const struct option *known = self->options; known && known->name; known++)
        offer_word(&search, known->name);
    offer_word(&search, "help");
    if (!search.best) return usage_error(self, "unknown option %s", word);
    if (!search.distance && word[1] == '-' && strchr(word, '='))
        return usage_error(self, "--%s takes no value", search.best);
    return usage_error(self, "unknown option %s; did you mean --%s?", word, search.best);
}

int next_option(const command *self, int argc, char **argv, const char *short_options) {
    static const struct option none[] = {{0}};
    char letters[64];
    snprintf(letters, sizeof letters, ":%s", short_options);
    const int before = optind;
    const int option = getopt_long(argc, argv, letters, self->options ? self->options : none, NULL);
    if (option != '?' && option != ':') return option;
    // getopt passes over operands, and stays on a word like -json until its last letter.
    const char *last = argv[optind - 1];
    const char *word = optind > before && last[0] == '-' && last[1] ? last : argv[optind];
    if (option == ':') exit(usage_error(self, "%s needs a value", word));
    if (strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0) exit(refuse_option(self, word));
    fputs(self->help, stdout);
    exit(EXIT_SUCCESS);
}
