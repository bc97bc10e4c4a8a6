// Text as a cell of a CSV file.
#include "outputs/csv.h"

#include <stdbool.h>
#include <string.h>

// Some spreadsheets split at semicolons and tabs too.
char *put_text(char *to, const char *text, const char *guard) {
    const bool quoted = strpbrk(text, ",\"\r\n;\t") != NULL;
    if (quoted) *to++ = '"';
    if (*text && strchr("=+-@ \t\r\n", *text)) to = stpcpy(to, guard);
    for (; *text; *to++ = *text++)
        if (*text == '"') *to++ = '"';
    return stpcpy(to, quoted ? "\"" : "");
}
