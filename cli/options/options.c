// Reads a command line by the rows of its command's options.
#include "options/options.h"

#include "formats/files.h"
#include "options/manual.h"
#include "options/sizes.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// getopt reports an option by its letter, or else by its index from FIRST_CODE on.
enum { FIRST_CODE = 256 };

// ---- Values that several commands take ----

static bool parse_number(const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    return end > text && !*end && !isspace((unsigned char)*text);
}

bool parse_count(const char *text, int64_t least, int64_t most, void *field) {
    double value;
    if (!parse_number(text, &value) || value < (double)least || value > (double)most ||
        value > 0x1p62 || value != floor(value))
        return false;
    if (most > INT32_MAX)
        *(int64_t *)field = (int64_t)value;
    else
        *(int32_t *)field = (int32_t)value;
    return true;
}

static bool parse_word(const char *text, const char *words, int32_t *index) {
    for (*index = 0; *words; ++*index, words += *words == ' ') {
        const size_t length = strcspn(words, " ");
        if (strlen(text) == length && !strncasecmp(text, words, length)) return true;
        words += length;
    }
    return false;
}

bool parse_text(const char *text, void *field) {
    *(const char **)field = text;
    return *text;
}

const value_kind path_value = {parse_text, "a path"};
const value_kind device_value = {parse_text, "a device or a list of them", "auto cpu cuda"};
const value_kind size_value = {parse_size, "a positive size such as 4096, 32MB or 1.5GiB"};
const value_kind positive_value = {.expected = "a positive whole number", .least = 1, INT64_MAX};
const value_kind thread_value = {.expected = "a positive whole number", .least = 1, INT32_MAX};

// ---- The command line ----

bool store_option(const option_row *row, const char *text, void *settings) {
    void *field = (char *)settings + row->field;
    const value_kind *kind = row->kind;
    if (!kind) return *(bool *)field = true;
    if (kind->parse) return kind->parse(text, field);
    if (!text) return false;
    return kind->words ? parse_word(text, kind->words, field)
                       : parse_count(text, kind->least, kind->most, field);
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

static struct option names[MOST_OPTIONS + 1];
static char letters[2 * MOST_OPTIONS + 2] = ":";

static void describe_for_getopt(const option_row *row, int index) {
    const int argument = has_optional_value(row) ? optional_argument
                         : row->value            ? required_argument
                                                 : no_argument;
    names[index] =
        (struct option){row->name, argument, NULL, row->letter ? row->letter : FIRST_CODE + index};
    if (row->letter) sprintf(strchr(letters, '\0'), row->value ? "%c:" : "%c", row->letter);
}

// The index of the next option on the command line, or -1 at its end.
static int next_option(int argc, char **argv) {
    const int before = optind;
    const int code = getopt_long(argc, argv, letters, names, NULL);
    if (code == -1) return -1;
    for (int i = 0; names[i].name; i++)
        if (names[i].val == code) return i;
    // getopt passes over operands, and stays on a word like -json until its last letter.
    const char *last = argv[optind - 1];
    const char *word = optind > before && last[0] == '-' && last[1] ? last : argv[optind];
    if (code == ':') usage_error("%s needs a value", word);
    if (strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0) refuse_option(word);
    print_help(running_command);
    end_program(EXIT_SUCCESS);
}

// The first option of the list that was given, or NULL. `given` has the text of each that was.
static const char *find_given(const char *list, const char *const *given) {
    for (int i = 0; list && names[i].name; i++)
        if (given[i] &&
            strstr(format_phrase("%s ", list).text, format_phrase("--%s ", names[i].name).text))
            return names[i].name;
    return NULL;
}

static void check_company(const option_row *row, const char *const *given) {
    const char *rival = find_given(row->excludes, given);
    if (rival) usage_error("choose one of --%s and --%s", row->name, rival);
    if (row->needs && !find_given(row->needs, given))
        usage_error("--%s needs %s", row->name, row->needs);
}

static bool is_stray_number(const char *word) {
    double number;
    return word && parse_number(word, &number) && !facts_of(word).exists;
}

int parse_options(int argc, char **argv, void *settings) {
    for (int i = 0; i < MOST_OPTIONS && option_at(running_command, i); i++)
        describe_for_getopt(option_at(running_command, i), i);
    const char *given[MOST_OPTIONS] = {0};
    for (int i; (i = next_option(argc, argv)) != -1;) {
        const option_row *row = option_at(running_command, i);
        // getopt would take the 50 of "--fill-holes 50" for a file, and all holes would be filled.
        if (has_optional_value(row) && !optarg && is_stray_number(argv[optind]))
            optarg = argv[optind++];
        const char *text = optarg ? optarg : "";
        if (given[i] && !row->repeats && strcmp(given[i], text) != 0)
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
