// Reads a command line by the rows of its command's options.
#include "options.h"

#include "manual.h"
#include "sizes.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// getopt reports an option by its letter, or else by its index from FIRST_CODE on.
enum { FIRST_CODE = 256 };

// ---- Values that several commands take ----

static bool parse_number(const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    return end > text && !*end && !isspace((unsigned char)*text);
}

bool parse_count(const char *text, int64_t least, int64_t most, int64_t *count) {
    double value;
    if (!parse_number(text, &value) || value < (double)least || value > (double)most ||
        value > 0x1p62 || value != floor(value))
        return false;
    *count = (int64_t)value;
    return true;
}

bool parse_small_count(const char *text, int least, int most, int32_t *count) {
    int64_t wide;
    if (!parse_count(text, least, most, &wide)) return false;
    *count = (int32_t)wide;
    return true;
}

bool parse_text(const char *text, void *field) {
    *(const char **)field = text;
    return *text;
}

static bool parse_bytes(const char *text, void *field) { return parse_size(text, field); }

static bool parse_positive(const char *text, void *field) {
    return parse_count(text, 1, INT64_MAX, field);
}

static bool parse_threads(const char *text, void *field) {
    return parse_small_count(text, 1, INT32_MAX, field);
}

const value_kind path_value = {parse_text, "a path"};
const value_kind device_value = {parse_text, "a device or a list of them", "auto cpu cuda"};
const value_kind size_value = {parse_bytes, "a positive size such as 4096, 32MB or 1.5GiB"};
const value_kind positive_value = {parse_positive, "a positive whole number"};
const value_kind thread_value = {parse_threads, "a positive whole number"};

// ---- The command line ----

bool store_option(const option_row *row, const char *text, void *settings) {
    void *field = (char *)settings + row->field;
    if (row->kind) return row->kind->parse(text, field);
    return *(bool *)field = true;
}

static _Noreturn void refuse_option(const char *word) {
    suggestion search = {word + strspn(word, "-")};
    for (int i = 0; option_at(running_command, i); i++)
        offer_word(&search, option_at(running_command, i)->name);
    offer_word(&search, "help");
    if (!search.best) usage_error("unknown option %s", word);
    if (!search.distance && word[1] == '-' && strchr(word, '='))
        usage_error("--%s takes no value", search.best);
    usage_error("unknown option %s; did you mean --%s?", word, search.best);
}

typedef struct {
    struct option names[MOST_OPTIONS + 1];
    char letters[2 * MOST_OPTIONS + 2];
} getopt_tables;

static getopt_tables describe_for_getopt(void) {
    getopt_tables tables = {.letters = ":"};
    char *letter = tables.letters + 1;
    const option_row *row;
    for (int i = 0; i < MOST_OPTIONS && (row = option_at(running_command, i)); i++) {
        const int argument = has_optional_value(row) ? optional_argument
                             : row->value            ? required_argument
                                                     : no_argument;
        tables.names[i] =
            (struct option){row->name, argument, NULL, row->letter ? row->letter : FIRST_CODE + i};
        if (row->letter) *letter++ = row->letter;
        if (row->letter && row->value) *letter++ = ':';
    }
    return tables;
}

// The index of the next option on the command line, or -1 at its end.
static int next_option(int argc, char **argv, const getopt_tables *tables) {
    const int before = optind;
    const int code = getopt_long(argc, argv, tables->letters, tables->names, NULL);
    if (code == -1) return -1;
    for (int i = 0; tables->names[i].name; i++)
        if (tables->names[i].val == code) return i;
    // getopt passes over operands, and stays on a word like -json until its last letter.
    const char *last = argv[optind - 1];
    const char *word = optind > before && last[0] == '-' && last[1] ? last : argv[optind];
    if (code == ':') usage_error("%s needs a value", word);
    if (strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0) refuse_option(word);
    print_help(running_command);
    exit(EXIT_SUCCESS);
}

static bool is_listed(const char *name, const char *list) {
    return list && strstr(format_phrase(" %s ", list).text, format_phrase(" %s ", name).text);
}

// `given` has each option's text, or NULL if the option is absent.
static void check_company(const option_row *row, const char *const *given) {
    phrase missing = {""};
    bool accompanied = !row->needs;
    const option_row *other;
    for (int i = 0; (other = option_at(running_command, i)); i++) {
        if (given[i] && is_listed(other->name, row->excludes))
            usage_error("choose one of --%s and --%s", row->name, other->name);
        if (!is_listed(other->name, row->needs)) continue;
        accompanied |= given[i] != NULL;
        missing = format_phrase("%s%s--%s", missing.text, *missing.text ? " or " : "", other->name);
    }
    if (!accompanied) usage_error("--%s needs %s", row->name, missing.text);
}

static bool is_stray_number(const char *word) {
    double number;
    return word && parse_number(word, &number) && access(word, F_OK) != 0;
}

int parse_options(int argc, char **argv, void *settings) {
    const getopt_tables tables = describe_for_getopt();
    const char *given[MOST_OPTIONS] = {0};
    for (int i; (i = next_option(argc, argv, &tables)) != -1;) {
        const option_row *row = option_at(running_command, i);
        // getopt would take the 50 of "--fill-holes 50" for a file, and all holes would be filled.
        if (has_optional_value(row) && !optarg && is_stray_number(argv[optind]))
            optarg = argv[optind++];
        const char *text = optarg ? optarg : "";
        if (given[i] && strcmp(given[i], text) != 0)
            usage_error("--%s is given twice, as '%s' and as '%s'", row->name, given[i], text);
        if (!store_option(row, optarg, settings))
            usage_error("--%s takes %s, not '%s'", row->name, row->kind->expected, text);
        given[i] = text;
    }
    for (int i = 0; i < MOST_OPTIONS; i++)
        if (given[i]) check_company(option_at(running_command, i), given);
    if (optind < argc && !running_command->takes_files)
        usage_error("unexpected argument '%s'", argv[optind]);
    return optind;
}
