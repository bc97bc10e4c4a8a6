// The names of a run's outputs, and their folders.
#include "outputs/outputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool names_folder(const input_list *inputs, const char *path) {
    return inputs->from_folder || inputs->count > 1 || !*separator_after(path) ||
           facts_of(path).is_folder;
}

// An image like the input keeps its format where it can. Others go to one that holds any numbers.
static file_format default_format(const settings *asked, const char *path) {
    const file_format format = format_of_file(path, &asked->reading.raw);
    const bool is_like_input = asked->writes == HOLDS_VALUES;
    switch (format) {
    case FORMAT_NIFTI:
    case FORMAT_NIFTI_GZ:
    case FORMAT_NPY: return format;
    case FORMAT_RAW: return is_like_input ? FORMAT_RAW : FORMAT_NPY;
    case FORMAT_PNG:
    case FORMAT_JPEG:
    case FORMAT_PNM: return is_like_input ? FORMAT_PNG : FORMAT_TIFF;
    default: return FORMAT_TIFF;
    }
}

static char *name_in_folder(const char *folder, const char *input, file_format format) {
    const char *stem;
    const int length = (int)file_stem(input, &stem);
    return format_path("%s%s%.*s%s", folder, separator_after(folder), length, stem,
                       output_extension(format));
}

// Gives each input a path under `path`, or the one input `path` itself.
static void name_outputs(const settings *asked, input_list *inputs, bool previews) {
    const char *path = previews ? asked->preview : asked->output;
    const char *option = previews ? "--preview" : "-o";
    const file_format wanted = previews ? FORMAT_PNG : asked->format;
    if (!path) return;
    const bool folder = names_folder(inputs, path);
    const file_format named = format_of_name(path, NULL);
    if (folder && named && !facts_of(path).is_folder)
        usage_error("with several inputs, %s names a folder, not %s", option, path);
    if (!folder && named && wanted && named != wanted)
        usage_error("%s %s must end in %s", option, path, output_extension(wanted));
    if (!folder && !wanted && !output_extension(named))
        usage_error("-o %s must end in .npy, .png, .tif, .nii, .nii.gz or .raw, or in / for "
                    "a folder",
                    path);
    for (input_file *file = inputs->files; file < inputs->files + inputs->count; file++) {
        const file_format format = wanted   ? wanted
                                   : folder ? default_format(asked, file->path)
                                            : named;
        *(previews ? &file->preview : &file->output) =
            folder ? name_in_folder(path, file->path, format) : format_path("%s", path);
        if (!previews) file->output_format = format;
    }
}

static bool holds_data(const char *path) {
    const file_facts file = facts_of(path);
    return file.is_regular && file.size;
}

// Whether there is an image file that Skerry did not write, or cannot know as its own.
static bool is_foreign_image(const char *path) { return holds_data(path) && !is_marked_file(path); }

bool is_foreign_text(const char *path, const char *extension, const char *opening) {
    const char *dot = strrchr(path, '.');
    if (!holds_data(path) || (dot && !strcasecmp(dot, extension))) return false;
    FILE *file = fopen(path, "re");
    while (file && *opening && getc(file) == *opening) opening++;
    if (file) fclose(file);
    return *opening;
}

// As in `-o *.png` with two files. Arrays carry no mark, so that a second run would be refused too.
static bool output_may_be_an_input(const settings *asked, const input_file *first) {
    const file_format format = first->output_format;
    return asked->output_precedes_input && format == format_of_name(first->path, NULL) &&
           format != FORMAT_NPY && format != FORMAT_RAW;
}

// The user has not seen the names in a folder. And with its own name left out, an option takes the
// first of the files that the shell's * gives.
static void protect_foreign_files(const settings *asked, const input_list *inputs) {
    const bool unintended = asked->output && (names_folder(inputs, asked->output) ||
                                              output_may_be_an_input(asked, inputs->files));
    const char *foreign = NULL;
    for (table_kind kind = 0; kind < TABLE_KINDS; kind++) {
        const char *path = table_path(asked, kind);
        if (path && !names_standard_output(path) && is_foreign_text(path, ".csv", "file,"))
            foreign = path;
    }
    for (const input_file *file = inputs->files; !foreign && file < inputs->files + inputs->count;
         file++) {
        if (unintended && is_foreign_image(file->output)) foreign = file->output;
        if (file->preview && is_foreign_image(file->preview)) foreign = file->preview;
    }
    if (foreign)
        usage_error("%s exists, and is not marked as written by Skerry; --overwrite replaces it",
                    foreign);
}

static bool create_folders_above(const char *path) {
    bool done = true;
    for (int length = 1; done && path && path[length]; length++) {
        if (path[length] != '/') continue;
        char *folder = format_path("%.*s", length, path);
        const int cause = mkdir(folder, 0777) && errno != EEXIST ? errno : ENOTDIR;
        done = facts_of(folder).is_folder;
        if (!done) report("could not create the folder %s: %s", folder, strerror(cause));
        free(folder);
    }
    return done;
}

bool plan_outputs(const settings *asked, input_list *inputs) {
    if (!asked->output && !asked->preview && !asked->stats && !asked->contacts) return true;
    // With the table's name left out, `--stats *.png` would take the first image for it.
    for (table_kind kind = 0; kind < TABLE_KINDS; kind++) {
        const char *path = table_path(asked, kind);
        if (path && format_of_name(path, NULL))
            usage_error("--%s writes CSV, and %s is named like an image",
                        kind == CONTACT_TABLE ? "contacts" : "stats", path);
    }
    name_outputs(asked, inputs, false);
    name_outputs(asked, inputs, true);
    check_outputs(asked, inputs);
    if (!asked->overwrite) protect_foreign_files(asked, inputs);
    return create_folders_above(inputs->files->output) &&
           create_folders_above(inputs->files->preview) && create_folders_above(asked->stats) &&
           create_folders_above(asked->contacts);
}

char *choose_temporary_folder(const settings *asked, const input_list *inputs) {
    const char *named = getenv("TMPDIR"), *output = inputs->files->output;
    if (named && *named) return format_path("%s", named);
    const char *table = asked->stats ? asked->stats : asked->contacts;
    const char *dot = table ? strrchr(table, '.') : NULL;
    if (!output && dot && !strcasecmp(dot, ".csv")) output = table;
    if (!output) return format_path(asked->memory ? "/var/tmp" : "/tmp");
    return format_path("%.*s.", (int)(basename(output) - output), output);
}
