// What a subcommand of the skerry program is.
#pragma once

#include "skerry.h"

#include <stdio.h>

enum { EXIT_WORK_FAILED = 1, EXIT_USAGE = 2 };

// Without `parse`, a value is one of the words and is stored as its index, or else a whole number
// in the range. Its field is then an int32_t, or an int64_t if `most` needs that.
typedef struct {
    // Gives false for text that is no such value. `text` is NULL if the option came without any.
    bool (*parse)(const char *text, void *field);
    const char *expected; // finishes "--name takes ..."
    const char *words;    // for completion, with spaces between them
    int64_t least, most;
} value_kind;

// All that there is to say about an option: parsing, help, the man page and completion read it.
typedef struct {
    const char *name;
    const char *value; // its name in the help; NULL for a flag, and like "[=MAX]" if optional
    const char *help;
    size_t field;           // the offset in the command's settings
    const value_kind *kind; // NULL for a flag that sets a bool
    const char *needs;      // such as "--output or --stats"
    const char *excludes;   // likewise
    char letter;
    bool repeats; // each use adds to those before
} option_row;

typedef struct {
    const char *title;      // NULL to go on under the one before
    const option_row *rows; // ending in a zeroed one
} option_group;

typedef struct {
    const char *name;           // as typed after "skerry"
    const char *summary;        // one line, for the list of commands
    const char *usage;          // what follows the name
    const char *description;    // a paragraph
    const option_group *groups; // ending in a zeroed one
    const char *examples;       // indented lines
    // argv[0] is the command's name. Returns the exit status.
    int (*run)(int argc, char **argv);
    bool takes_files;
    bool answers_to_program_name; // a link with the command's name runs it directly
} command;

extern const command *running_command;

// The command's option at that place in its help, or NULL after the last.
const option_row *option_at(const command *self, int index);
bool has_optional_value(const option_row *row);

// Spells control characters, which a file's name may hold, as \n or \xNN.
void print_on_one_line(FILE *stream, const char *text);

// Prints "skerry: " and the message as one line on standard error.
void report(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Reports wrong usage of the running command, points to its help, and exits with EXIT_USAGE.
_Noreturn void usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Exits with that status, unless standard output could not be written.
_Noreturn void end_program(int status);

// Reports, and exits with EXIT_WORK_FAILED. It is not for the time while outputs are under way.
_Noreturn void fatal_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Reports the library's failure, if any, and exits.
void require_success(skerry_status status);

// Finds the word that the user most likely meant. Start with {typed}, and offer each known word.
typedef struct {
    const char *typed;
    const char *best; // NULL while no word is near
    int distance;
} suggestion;

void offer_word(suggestion *search, const char *word);
