// Messages and option parsing that all commands share.
#include "command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void report_list(const char *format, va_list arguments) {
    fputs("skerry: ", stderr);
    vfprintf(stderr, format, arguments);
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

int next_option(const command *self, int argc, char **argv, const char *short_options) {
    char letters[64];
    snprintf(letters, sizeof letters, ":%s", short_options);
    const int option = getopt_long(argc, argv, letters, self->options, NULL);
    if (option != '?' && option != ':') return option;
    const char *word = argv[optind - 1];
    if (!strcmp(word, "--help") || !strcmp(word, "-h")) {
        fputs(self->help, stdout);
        exit(EXIT_SUCCESS);
    }
    exit(usage_error(self, option == ':' ? "%s needs a value" : "unknown option %s", word));
}
