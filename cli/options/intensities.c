// The options that name intensity images.
#include "options/intensities.h"

#include "formats/files.h"
#include "options/choosing.h"
#include "options/shared.h"

#include <ctype.h>
#include <string.h>

// That of the file without its extension, or of the folder.
static phrase default_name(const char *path) {
    size_t end = strlen(path), stem;
    while (end > 1 && path[end - 1] == '/') end--;
    const char *slash = memrchr(path, '/', end), *start = slash ? slash + 1 : path;
    phrase name = format_phrase("%.*s", (int)(path + end - start), start);
    if (format_of_name(name.text, &stem)) name.text[stem] = '\0';
    return name;
}

// The library judges the names' lengths, and that they differ.
static bool parse_intensity(const char *text, void *field) {
    settings *asked = field;
    const char *equals = text + strcspn(text, "=/");
    const bool is_named = *equals == '=' && !facts_of(text).exists;
    const char *path = is_named ? equals + 1 : text;
    if (asked->intensity_count == MOST_INTENSITIES)
        usage_error("--intensity can be given %d times", MOST_INTENSITIES);
    const phrase name =
        is_named ? format_phrase("%.*s", (int)(equals - text), text) : default_name(path);
    char *end = strchr(asked->intensity_names, '\0');
    sprintf(end, "%s%s", asked->intensity_count ? "," : "", name.text);
    for (; *end; end++)
        if (iscntrl((unsigned char)*end)) *end = ' '; // a table's header is one line
    asked->names_intensities = is_named || asked->intensity_count;
    asked->intensities[asked->intensity_count++] = path;
    return *path;
}

static const value_kind intensity_value = {parse_intensity, "a path, or NAME=PATH"};

const option_row intensity_options[] = {
    {"intensity", "[NAME=]PATH",
     "another image to measure: a file, a folder of files named like the inputs, or self; named "
     "or repeated, it gives columns such as intensity_mean-NAME",
     ALL_SETTINGS, &intensity_value, .needs = "--stats or --keep or --outlines or --overlay",
     .repeats = true},
    {"intensity-channel", "C", "the channel of each such image", SETTING(intensity_channel),
     &channel_value, .needs = "--intensity"},
    {0}};

void check_intensities_are_used(const settings *asked) {
    if (asked->intensity_count && !shows_columns(asked) && !asked->overlay &&
        !keeps_by_intensity(asked))
        usage_error("--intensity is given, and no --keep names a column of it");
}

const char *channel_names(const settings *asked) {
    return asked->names_intensities ? asked->intensity_names : NULL;
}
