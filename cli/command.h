// What a subcommand of the skerry program is.
#pragma once

#include <getopt.h>
#include <stdio.h>

enum { EXIT_WORK_FAILED = 1, EXIT_USAGE = 2 };

typedef struct {
    const char *name;             // as typed after "skerry"
    const char *summary;          // one line, for the list of commands
    const char *help;             // the text of --help: usage, options and examples
    const struct option *options; // the long options, ending in a zeroed one; NULL if it has none
    int (*run)(int argc, char **argv); // argv[0] is the command's name; returns the exit status
    int answers_to_program_name;       // a link with the command's name runs it directly
} command;

// Each list ends with NULL.
extern const command *const image_commands[];
extern const command *const device_commands[];

// Spells control characters, which a file's name may hold, as \n or \xNN.
void print_on_one_line(FILE *stream, const char *text);

// Prints "skerry: " and the message as one line on standard error.
void report(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Reports wrong usage of `self`, points to its help, and returns EXIT_USAGE.
int usage_error(const command *self, const char *format, ...) __attribute__((format(printf, 2, 3)));

// getopt_long over the command's options. It answers --help and -h itself, and exits with
// EXIT_USAGE on an unknown option or a missing value. Returns -1 at the end.
int next_option(const command *self, int argc, char **argv, const char *short_options);

// Finds the word that the user most likely meant. Start with {typed}, and offer each known word.
typedef struct {
    const char *typed;
    const char *best; // NULL while no word is near
    int distance;
} suggestion;

void offer_word(suggestion *search, const char *word);
