// Reads a list of paths: one a line, or with NULs between them as from `find -print0`.
#include "inputs/inputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n\f\v"
#define UTF8_MARK "\xef\xbb\xbf"

// `*text` ends in a NUL beyond its size, and must be freed after a failure too.
static bool read_whole(const char *list, char **text, size_t *size) {
    FILE *file = strcmp(list, "-") != 0 ? fopen(list, "re") : stdin;
    FILE *copy = file ? open_memstream(text, size) : NULL;
    for (int next; copy && (next = getc_unlocked(file)) != EOF;) putc_unlocked(next, copy);
    const bool done = (copy && !ferror(file) && !ferror(copy)) || FAIL("%s", strerror(errno));
    if (copy) fclose(copy);
    if (file && file != stdin) fclose(file);
    return done;
}

// Without a byte order mark, such text would pass for NULs between names of one letter each.
static bool is_wide_text(const char *text, size_t size) {
    if (!strncmp(text, "\xff\xfe", 2) || !strncmp(text, "\xfe\xff", 2)) return true;
    size_t nuls = 0;
    for (size_t i = 0; i < size; i++) nuls += !text[i];
    return size > 4 && 3 * nuls > size && !facts_of(text).exists;
}

// Editors and spreadsheets add blanks and quotes, which stay only if a file is really so named.
static char *trim(char *line) {
    if (!strncmp(line, UTF8_MARK, strlen(UTF8_MARK))) line += strlen(UTF8_MARK);
    char *first = line + strspn(line, BLANKS), *end = strchr(first, '\0');
    while (end > first && strchr(BLANKS, end[-1])) end--;
    if (end - first > 1 && *first == '"' && end[-1] == '"') first++, end--;
    if ((first == line && !*end) || facts_of(line).exists) return line;
    *end = '\0';
    return first;
}

bool read_file_list(const char *list, void (*add)(void *receiver, const char *path),
                    void *receiver) {
    char *text = NULL;
    size_t size = 0;
    const bool done =
        read_whole(list, &text, &size) &&
        (!is_wide_text(text, size) || FAIL("the list is UTF-16 or UTF-32 text; save it as UTF-8"));
    const char *line_ends = done && strlen(text) < size ? "" : "\r\n";
    for (size_t start = 0, end; done && start < size; start = end + 1) {
        end = start + strcspn(text + start, line_ends);
        text[end] = '\0';
        const char *path = trim(text + start);
        if (*path) add(receiver, path);
    }
    free(text);
    return done;
}
