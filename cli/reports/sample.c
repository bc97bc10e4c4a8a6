// Flags and failures in the manner of NVIDIA's samples.
#include "reports/sample.h"

#include "options/manual.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void fail_like_sample(const skerry_report *findings) {
    const skerry_record *first = findings->problems;
    if (!is_known(first, "device"))
        printf("cudaGetDeviceCount returned %.0f\n-> %s\n", number_of(first, "code"),
               text_of(first, "code_text"));
    puts("Result = FAIL");
    print_problems(findings);
    end_program(EXIT_WORK_FAILED);
}

void refuse_like_sample(const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    puts("Result = FAIL");
    fatal_error("%s", message);
}

// If `word` is the flag `name`, this gives what follows: nothing, or an equals sign and a value.
static const char *match_flag(const char *word, const char *name) {
    word += strspn(word, "-");
    const size_t length = strcspn(word, "=");
    return length == strlen(name) && !strncasecmp(word, name, length) ? word + length : NULL;
}

void parse_sample_flags(int argc, char **argv, void *settings) {
    const char *given[MOST_OPTIONS] = {0};
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i], *rest = NULL;
        if (match_flag(word, "noprompt")) continue; // there is no prompt to leave out
        if (match_flag(word, "help") || match_flag(word, "h")) {
            print_help(running_command);
            end_program(EXIT_SUCCESS);
        }
        if (!option_at(running_command, 0))
            refuse_like_sample("%s takes no flags, and was given '%s'", running_command->name,
                               word);
        const option_row *row;
        int k = 0;
        for (; (row = option_at(running_command, k)); k++)
            if ((rest = match_flag(word, row->name))) break;
        if (!rest || (!row->value && *rest))
            refuse_like_sample("unknown flag '%s'; --help lists the flags", word);
        const char *text = !row->value ? "" : *rest ? rest + 1 : argv[++i];
        if (!text) refuse_like_sample("%s needs a value", word);
        if (given[k] && strcmp(given[k], text) != 0) // the samples take the last
            report("note: --%s=%s has no effect, as the flag comes again", row->name, given[k]);
        given[k] = text;
        if (!store_option(row, text, settings))
            refuse_like_sample("--%s takes %s, not '%s'", row->name, row->kind->expected, text);
    }
}
