// The names of a run's outputs, and their folders.
#include "outputs/outputs.h"

#include "outputs/json.h"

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

// A file's path under the folder `path`, or else `path` itself.
static char *name_output(const char *path, bool folder, const input_file *file,
                         const char *extension) {
    if (!folder) return format_path("%s", path);
    const char *stem;
    const int length = (int)file_stem(file->path, &stem);
    return format_path("%s%s%.*s%s", path, separator_after(path), length, stem, extension);
}

static bool is_named_like_json(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && (!strcasecmp(dot, ".json") || !strcasecmp(dot, ".geojson"));
}

// Whether an option's path is a folder. It exits if the path has the name of another kind of file.
static bool check_name(const input_list *inputs, const char *option, const char *path,
                       file_format wanted) {
    if (!path) return false;
    const bool folder = names_folder(inputs, path);
    const file_format named = format_of_name(path, NULL);
    if (folder && (named || is_named_like_json(path)) && !facts_of(path).is_folder)
        usage_error("with several inputs, %s names a folder, not %s", option, path);
    if (!folder && named && wanted && named != wanted)
        usage_error("%s %s must end in %s", option, path, output_extension(wanted));
    return folder;
}

static void name_images(const settings *asked, input_list *inputs) {
    const char *path = asked->output;
    if (!path) return;
    const bool folder = check_name(inputs, "-o", path, asked->format);
    const file_format named = format_of_name(path, NULL);
    if (!folder && !asked->format && !output_extension(named))
        usage_error("-o %s must end in .npy, .png, .tif, .nii, .nii.gz or .raw, or in / for "
                    "a folder",
                    path);
    for (input_file *file = inputs->files; file < inputs->files + inputs->count; file++) {
        file->output_format = asked->format ? asked->format
                              : folder      ? default_format(asked, file->path)
                                            : named;
        file->output = name_output(path, folder, file, output_extension(file->output_format));
    }
}

static void name_pictures_and_outlines(const settings *asked, input_list *inputs) {
    const char *coco = coco_path(asked), *geojson = coco ? NULL : asked->outlines;
    if (asked->outlines && format_of_name(asked->outlines, NULL))
        usage_error("--outlines writes JSON, and %s is named like an image", asked->outlines);
    if (coco && (!*separator_after(coco) || facts_of(coco).is_folder))
        usage_error("COCO has one file for all inputs, and %s is a folder", coco);
    const bool previews = check_name(inputs, "--preview", asked->preview, FORMAT_PNG),
               overlays = check_name(inputs, "--overlay", asked->overlay, FORMAT_PNG),
               outlines = check_name(inputs, "--outlines", geojson, FORMAT_UNKNOWN);
    for (input_file *file = inputs->files; file < inputs->files + inputs->count; file++) {
        if (asked->preview) file->preview = name_output(asked->preview, previews, file, ".png");
        if (asked->overlay) file->overlay = name_output(asked->overlay, overlays, file, ".png");
        if (geojson) file->geojson = name_output(geojson, outlines, file, ".geojson");
    }
}

static bool holds_data(const char *path) {
    const file_facts file = facts_of(path);
    return file.is_regular && file.size;
}

// Whether there is an image file that Skerry did not write, or cannot know as its own.
static bool is_foreign_image(const char *path) { return holds_data(path) && !is_marked_file(path); }

// A name proves nothing here: annotations that someone drew have the same.
static bool is_foreign_json(const char *path) {
    return path && holds_data(path) && !is_marked_json(path);
}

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
    const char *foreign = is_foreign_json(coco_path(asked)) ? asked->outlines : NULL;
    for (table_kind kind = 0; kind < TABLE_KINDS; kind++) {
        const char *path = table_path(asked, kind);
        if (path && !names_standard_output(path) && is_foreign_text(path, ".csv", "file,"))
            foreign = path;
    }
    for (const input_file *file = inputs->files; !foreign && file < inputs->files + inputs->count;
         file++) {
        if (unintended && is_foreign_image(file->output)) foreign = file->output;
        if (file->preview && is_foreign_image(file->preview)) foreign = file->preview;
        if (file->overlay && is_foreign_image(file->overlay)) foreign = file->overlay;
        if (is_foreign_json(file->geojson)) foreign = file->geojson;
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
    if (!writes_files(asked)) return true;
    // With the table's name left out, `--stats *.png` would take the first image for it.
    for (table_kind kind = 0; kind < TABLE_KINDS; kind++) {
        const char *path = table_path(asked, kind);
        if (path && format_of_name(path, NULL))
            usage_error("--%s writes CSV, and %s is named like an image",
                        kind == CONTACT_TABLE ? "contacts" : "stats", path);
    }
    name_images(asked, inputs);
    name_pictures_and_outlines(asked, inputs);
    check_outputs(asked, inputs);
    if (!asked->overwrite) protect_foreign_files(asked, inputs);
    const input_file *first = inputs->files;
    const char *paths[] = {first->output,    first->preview, first->overlay, first->geojson,
                           coco_path(asked), asked->stats,   asked->contacts};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (!create_folders_above(paths[i])) return false;
    return true;
}

char *choose_temporary_folder(const settings *asked, const input_list *inputs) {
    const char *named = getenv("TMPDIR"), *output = inputs->files->output;
    if (named && *named) return format_path("%s", named);
    const char *table = asked->stats ? asked->stats : asked->contacts;
    const char *dot = table ? strrchr(table, '.') : NULL;
    if (!output && dot && !strcasecmp(dot, ".csv")) output = table;
    if (!output) output = coco_path(asked);
    if (!output) return format_path(asked->memory ? "/var/tmp" : "/tmp");
    return format_path("%.*s.", (int)(basename(output) - output), output);
}
