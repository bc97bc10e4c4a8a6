// The files that a run reads, and what it writes for each.
#pragma once

#include "options/settings.h"

typedef struct {
    char *path;
    char *output, *preview, *overlay, *geojson; // NULL when not asked for
    char *intensities[MOST_INTENSITIES];        // NULL also when the folder has no match
    file_format output_format;
} input_file;

typedef struct {
    input_file *files;
    size_t count;
    bool from_folder; // or from a list: either way the outputs go to folders
    bool incomplete;  // a folder or the list could not be read, and that has been reported
} input_list;

// Expands the arguments and the list of files, in the order of work.
input_list list_inputs(const settings *asked);
void free_inputs(input_list *inputs);

// Calls `add` for each path that --files-from lists, in order. The list "-" is standard input.
bool read_file_list(const char *list, void (*add)(void *receiver, const char *path),
                    void *receiver);

// Gives each input each --intensity file, or the file of its name in that folder.
bool pair_intensities(const settings *asked, input_list *inputs);

// What such a file is to its input, for messages.
static inline const char *partner_name(const settings *asked) {
    return asked->comparing.is_on ? "prediction" : "intensity image";
}

// Refuses --shape and --dtype if no file would be read by them.
void check_layout_applies(const settings *asked, const input_list *inputs);

// The name without its folders and extension, as a length from `*start`.
size_t file_stem(const char *path, const char **start);

// asprintf for paths. It exits when memory runs out.
char *format_path(const char *format, ...) __attribute__((format(printf, 1, 2)));

// What goes between a folder's path and a name in it.
const char *separator_after(const char *folder);
