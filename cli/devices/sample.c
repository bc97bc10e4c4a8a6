// Flags and failures in the manner of NVIDIA's samples.
#include "sample.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

int fail_like_sample(const skerry_report *findings) {
    const skerry_record *first = findings->problems;
    if (!is_known(first, "device"))
        printf("cudaGetDeviceCount returned %.0f\n-> %s\n", number_of(first, "code"),
               text_of(first, "code_text"));
    puts("Result = FAIL");
    print_problems(findings);
    return EXIT_WORK_FAILED;
}

int refuse_like_sample(const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    puts("Result = FAIL");
    fflush(stdout);
    report("%s", message);
    return EXIT_WORK_FAILED;
}

const char *match_sample_flag(const char *word, const char *name) {
    word += strspn(word, "-");
    const size_t length = strcspn(word, "=");
    return length == strlen(name) && !strncasecmp(word, name, length) ? word + length : NULL;
}
