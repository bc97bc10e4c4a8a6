// From arguments and folders to a list of files in natural order.
#include "inputs/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const settings *asked;
    input_list list;
    size_t skipped;
    char *first_skipped;
} listing;

char *format_path(const char *format, ...) {
    char *path;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&path, format, arguments) < 0) fatal_error("out of memory");
    va_end(arguments);
    return path;
}

const char *separator_after(const char *folder) {
    return folder[strlen(folder) - 1] == '/' ? "" : "/";
}

size_t file_stem(const char *path, const char **start) {
    size_t length;
    *start = basename(path);
    const char *dot = strrchr(*start, '.');
    if (format_of_name(*start, &length) == FORMAT_UNKNOWN && dot > *start &&
        dot[1 + strspn(dot + 1, "0123456789")]) // scan.001 and scan.002 keep their numbers
        length = dot - *start;
    return length;
}

static void add_file(input_list *list, char *path) {
    if (!grow(&list->files, list->count, sizeof *list->files)) fatal_error("out of memory");
    list->files[list->count++] = (input_file){path};
}

// A file named like an image is an input even if it is damaged, so that the user hears of it.
static bool is_clutter(const char *path, const char *name, const raw_layout *raw) {
    if (*name == '.' || facts_of(path).is_folder) return true;
    if (format_of_name(name, NULL) != FORMAT_UNKNOWN) return false;
    const file_format format = format_of_file(path, raw);
    if (format != FORMAT_RAW) return format == FORMAT_UNKNOWN;
    return (double)facts_of(path).size != raw_size(raw);
}

static void report_unreadable(listing *state, const char *path, const char *cause) {
    report("%s: %s", path, cause);
    state->list.incomplete = true;
}

static void add_folder(listing *state, const char *folder) {
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, versionsort);
    state->list.from_folder = true;
    if (count < 0) return report_unreadable(state, folder, strerror(errno));
    const size_t before = state->list.count;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        char *path = format_path("%s%s%s", folder, separator_after(folder), name);
        if (!is_clutter(path, name, &state->asked->reading.raw))
            add_file(&state->list, path);
        else if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && !state->skipped++)
            state->first_skipped = path;
        else
            free(path);
        free(entries[i]);
    }
    free(entries);
    if (state->list.count == before) report_unreadable(state, folder, "the folder has no images");
}

static void add_path(void *receiver, const char *path) {
    listing *state = receiver;
    if (facts_of(path).is_folder)
        add_folder(state, path);
    else
        add_file(&state->list, format_path("%s", path));
}

static void add_listed_paths(listing *state, const char *list) {
    const size_t before = state->list.count;
    state->list.from_folder = true;
    if (!read_file_list(list, add_path, state))
        report_unreadable(state, list, failure_cause());
    else if (state->list.count == before)
        report_unreadable(state, list, "the list names no images");
}

static bool is_sorted(char *const *words, int count, int (*compare)(const char *, const char *)) {
    for (int i = 1; i < count; i++)
        if (compare(words[i - 1], words[i]) > 0) return false;
    return true;
}

static int compare_naturally(const void *a, const void *b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

// The shell's * puts 10 before 2. Any other order is the user's own, and stays.
static void undo_alphabetical_order(char **words, int count) {
    if (count < 2) return;
    setlocale(LC_COLLATE, "");
    if (is_sorted(words, count, strcmp) || is_sorted(words, count, strcoll))
        qsort(words, count, sizeof *words, compare_naturally);
}

void check_layout_applies(const settings *asked, const input_list *inputs) {
    const raw_layout *raw = &asked->reading.raw;
    if (!raw->ndim && !raw->type) return;
    for (const input_file *file = inputs->files; file < inputs->files + inputs->count; file++) {
        // A file of no known format gets its own error.
        const file_format format = format_of_file(file->path, raw);
        if (format == FORMAT_RAW || format == FORMAT_UNKNOWN) return;
        for (int k = 0; k < asked->intensity_count; k++)
            if (file->intensities[k] && format_of_file(file->intensities[k], raw) == FORMAT_RAW)
                return;
    }
    usage_error("--%s is for headerless files, and every input has a header",
                raw->ndim ? "shape" : "dtype");
}

input_list list_inputs(const settings *asked) {
    listing state = {asked};
    undo_alphabetical_order(asked->arguments, asked->argument_count);
    for (int i = 0; i < asked->argument_count; i++) add_path(&state, asked->arguments[i]);
    if (asked->file_list) add_listed_paths(&state, asked->file_list);
    if (state.skipped == 1 && !asked->quiet)
        report("note: skipped %s, which is hidden or not an image file", state.first_skipped);
    if (state.skipped > 1 && !asked->quiet)
        report("note: skipped %s and %zu more, which are hidden or not image files",
               state.first_skipped, state.skipped - 1);
    free(state.first_skipped);
    return state.list;
}

void free_inputs(input_list *inputs) {
    for (size_t i = 0; i < inputs->count; i++) {
        free(inputs->files[i].path);
        free(inputs->files[i].output);
        free(inputs->files[i].preview);
        free(inputs->files[i].overlay);
        free(inputs->files[i].geojson);
        for (int k = 0; k < MOST_INTENSITIES; k++) free(inputs->files[i].intensities[k]);
    }
    free(inputs->files);
}

static int compare_stems(const void *left, const void *right) {
    const char *a, *b;
    const size_t a_length = file_stem(((const input_file *)left)->path, &a);
    const size_t b_length = file_stem(((const input_file *)right)->path, &b);
    return a_length == b_length ? memcmp(a, b, a_length) : a_length < b_length ? -1 : 1;
}

static void pair_by_stem(const settings *asked, input_list *inputs, input_list *partners,
                         int index) {
    input_file *first = partners->files, *last = first + partners->count - 1;
    qsort(first, partners->count, sizeof *first, compare_stems);
    for (input_file *file = inputs->files; file < inputs->files + inputs->count; file++) {
        const input_file *match =
            bsearch(file, first, partners->count, sizeof *first, compare_stems);
        if (!match) continue;
        if (match > first && !compare_stems(match - 1, file)) match--;
        if (match < last && !compare_stems(match + 1, file))
            usage_error("both %s and %s could be the %s of %s", match[0].path, match[1].path,
                        asked->comparing.is_on ? "prediction" : "intensities", file->path);
        file->intensities[index] = format_path("%s", match->path);
    }
}

static bool pair_intensity(const settings *asked, input_list *inputs, int index) {
    const char *path = asked->intensities[index];
    const bool own = !asked->comparing.is_on && !strcmp(path, "self");
    if (own || !facts_of(path).is_folder) {
        for (input_file *file = inputs->files; file < inputs->files + inputs->count; file++)
            file->intensities[index] = format_path("%s", own ? file->path : path);
        return true;
    }
    listing partners = {asked};
    add_folder(&partners, path);
    if (partners.list.count) pair_by_stem(asked, inputs, &partners.list, index);
    free_inputs(&partners.list);
    free(partners.first_skipped);
    return partners.list.count > 0;
}

bool pair_intensities(const settings *asked, input_list *inputs) {
    for (int i = 0; i < asked->intensity_count; i++)
        if (!pair_intensity(asked, inputs, i)) return false;
    return true;
}
