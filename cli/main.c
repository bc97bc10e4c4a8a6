// The skerry program: finds the command and runs it.
#include "command.h"
#include "skerry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *title;
    const command *const *commands;
} groups[] = {{"Images", image_commands}, {"Devices", device_commands}};

enum { GROUPS = sizeof groups / sizeof *groups };

static const command *find_command(const char *name) {
    for (int group = 0; group < GROUPS; group++)
        for (const command *const *entry = groups[group].commands; *entry; entry++)
            if (!strcmp((*entry)->name, name)) return *entry;
    return NULL;
}

static void print_overview(FILE *stream) {
    fputs("Usage: skerry COMMAND [OPTIONS]\n", stream);
    for (int group = 0; group < GROUPS; group++) {
        if (*groups[group].commands) fprintf(stream, "\n%s:\n", groups[group].title);
        for (const command *const *entry = groups[group].commands; *entry; entry++)
            fprintf(stream, "  %-15s%s\n", (*entry)->name, (*entry)->summary);
    }
    fputs("\nRun 'skerry COMMAND --help' for a command's options and examples.\n", stream);
}

static int dispatch(int argc, char **argv) {
    const command *linked = find_command(basename(argv[0]));
    if (linked && linked->answers_to_program_name) return linked->run(argc, argv);
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    const command *named = find_command(argv[1]);
    if (named) return named->run(argc - 1, argv + 1);
    if (!strcmp(argv[1], "--version")) {
        printf("skerry %s\n", skerry_version());
    } else if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")) {
        print_overview(stdout);
    } else {
        report("unknown command '%s'; 'skerry --help' lists them", argv[1]);
        return EXIT_USAGE;
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    const int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    report("could not write to standard output");
    return EXIT_WORK_FAILED;
}
