// Text in JSON files, and the mark that ends those that Skerry writes.
#include "outputs/json.h"

#include "formats/elements.h"
#include "formats/files.h"
#include "formats/mark.h"
#include "options/sizes.h"

#include <stdlib.h>
#include <string.h>

json_t *json_text(const char *text) {
    json_t *string = json_string(text);
    char *spelled = string ? NULL : allocate(strlen(text) + 1, 4);
    if (!spelled) return string;
    char *end = spelled;
    *end = '\0';
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        end += sprintf(end, *byte < 0x80 ? "%c" : "\\x%02x", *byte);
    string = json_string(spelled);
    free(spelled);
    return string;
}

char *quote_json(const char *text) {
    json_t *string = json_text(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    json_decref(string);
    if (!quoted) set_failure("out of memory");
    return quoted;
}

// The mark holds its own place in the file, which an edit moves.
static phrase ending_at(int64_t offset) {
    return format_phrase(",\"generator\":\"%s\"}\n", make_mark(offset).text);
}

bool end_marked_json(FILE *file) {
    fputs(ending_at(ftello(file)).text, file);
    return flush_file(file);
}

bool is_marked_json(const char *path) {
    FILE *file = fopen(path, "re");
    if (!file) return false;
    phrase found = {""};
    const size_t length = strlen(ending_at(0).text);
    const int64_t offset = facts_of(path).size - (int64_t)length;
    const bool marked = offset > 0 && read_at(fileno(file), offset, found.text, length) &&
                        !strcmp(found.text, ending_at(offset).text);
    fclose(file);
    return marked;
}
