// The names of a run's outputs, and the checks that none replaces an input or another output.
#include "images/inputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// ---- Names ----

static bool names_folder(const input_list *inputs, const char *path) {
    return inputs->from_folder || inputs->count > 1 || !*separator_after(path) || is_folder(path);
}

// Clean-up keeps the format where it can. Labels go to one that holds any number of them.
static file_format default_format(const settings *asked, const char *path) {
    const file_format format = format_of_file(path, &asked->reading.raw);
    switch (format) {
    case FORMAT_NIFTI:
    case FORMAT_NIFTI_GZ:
    case FORMAT_NPY: return format;
    case FORMAT_RAW: return asked->cleaning ? FORMAT_RAW : FORMAT_NPY;
    case FORMAT_PNG:
    case FORMAT_JPEG:
    case FORMAT_PNM: return asked->cleaning ? FORMAT_PNG : FORMAT_TIFF;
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
static int name_outputs(const settings *asked, input_list *inputs, bool previews) {
    const char *path = previews ? asked->preview : asked->output;
    const char *option = previews ? "--preview" : "-o";
    const file_format wanted = previews ? FORMAT_PNG : asked->format;
    if (!path) return EXIT_SUCCESS;
    const bool folder = names_folder(inputs, path);
    const file_format named = format_of_name(path, NULL);
    if (folder && named && !is_folder(path))
        return usage_error(asked->command, "with several inputs, %s names a folder, not %s", option,
                           path);
    if (!folder && named && wanted && named != wanted)
        return usage_error(asked->command, "%s %s must end in %s", option, path,
                           output_extension(wanted));
    if (!folder && !wanted && !output_extension(named))
        return usage_error(asked->command,
                           "-o %s must end in .npy, .png, .tif, .nii, .nii.gz or .raw, or in / for "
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
    return EXIT_SUCCESS;
}

// ---- Checks ----

// The absolute path without links or dots, also where its last parts do not exist yet.
static char *resolve(const char *path) {
    char *resolved = realpath(path, NULL);
    if (resolved) return resolved;
    const char *name = basename(path);
    if (!strcmp(path, ".") || !strcmp(path, "/")) return format_path("%s", path);
    char *above = name == path ? format_path(".")
                               : format_path("%.*s", (int)(name - path) - (name > path + 1), path);
    char *parent = resolve(above), *joined;
    if (!strcmp(name, ".."))
        joined = format_path("%.*s", (int)(basename(parent) - parent), parent);
    else
        joined =
            format_path("%s%s%s", parent, separator_after(parent), strcmp(name, ".") ? name : "");
    free(above);
    free(parent);
    resolved = realpath(joined, NULL);
    if (!resolved) return joined;
    free(joined);
    return resolved;
}

// A file that the run reads or writes. Existing files are known by their inodes, so that links and
// other spellings of a name do not hide a clash.
typedef struct {
    const char *path;
    const char *made_from; // NULL for a file that is read
    char *resolved;
    dev_t device;
    ino_t inode;
    size_t order;
} file_use;

typedef struct {
    file_use *uses;
    size_t count;
} use_list;

static void add_use(use_list *list, const char *path, const char *made_from) {
    if (!path) return;
    file_use use = {path, made_from, made_from ? resolve(path) : NULL, .order = list->count};
    struct stat status;
    if (!stat(made_from ? use.resolved : path, &status)) {
        use.device = status.st_dev;
        use.inode = status.st_ino;
    } else if (!made_from) {
        return;
    }
    if (!grow(&list->uses, list->count, sizeof use)) out_of_memory();
    list->uses[list->count++] = use;
}

static int compare_files(const file_use *a, const file_use *b) {
    if (a->device != b->device) return a->device < b->device ? -1 : 1;
    if (a->inode != b->inode) return a->inode < b->inode ? -1 : 1;
    return a->inode || !a->resolved || !b->resolved ? 0 : strcmp(a->resolved, b->resolved);
}

static int compare_uses(const void *left, const void *right) {
    const file_use *a = left, *b = right;
    const int order = compare_files(a, b);
    return order ? order : a->order < b->order ? -1 : 1;
}

static int refuse_clashes(const settings *asked, use_list *list) {
    if (!list->count) return EXIT_SUCCESS;
    qsort(list->uses, list->count, sizeof *list->uses, compare_uses);
    for (const file_use *later = list->uses + 1; later < list->uses + list->count; later++) {
        const file_use *earlier = later - 1;
        if (!later->made_from || compare_files(earlier, later)) continue;
        if (!earlier->made_from)
            return usage_error(asked->command, "writing %s would overwrite the input %s",
                               later->path, earlier->path);
        if (earlier->made_from == later->made_from)
            return usage_error(asked->command, "both outputs of %s would be written to %s",
                               later->made_from, later->path);
        return usage_error(asked->command, "%s and %s would both be written to %s",
                           earlier->made_from, later->made_from, later->path);
    }
    return EXIT_SUCCESS;
}

static int check_outputs(const settings *asked, const input_list *inputs) {
    use_list list = {0};
    const input_file *end = inputs->files + inputs->count;
    add_use(&list, asked->file_list, NULL);
    for (const input_file *file = inputs->files; file < end; file++) {
        add_use(&list, file->path, NULL);
        add_use(&list, file->intensity, NULL);
    }
    if (!table_is_on_standard_output(asked)) add_use(&list, asked->stats, "the table");
    for (const input_file *file = inputs->files; file < end; file++) {
        add_use(&list, file->output, file->path);
        add_use(&list, file->preview, file->path);
    }
    const int status = refuse_clashes(asked, &list);
    for (size_t i = 0; i < list.count; i++) free(list.uses[i].resolved);
    free(list.uses);
    return status;
}

static bool create_folders_above(const char *path) {
    bool done = true;
    for (int length = 1; done && path && path[length]; length++) {
        if (path[length] != '/') continue;
        char *folder = format_path("%.*s", length, path);
        const int cause = mkdir(folder, 0777) && errno != EEXIST ? errno : ENOTDIR;
        done = is_folder(folder);
        if (!done) report("could not create the folder %s: %s", folder, strerror(cause));
        free(folder);
    }
    return done;
}

int plan_outputs(const settings *asked, input_list *inputs) {
    if (!asked->output && !asked->preview && !asked->stats) return EXIT_SUCCESS;
    // With the table's name left out, `--stats *.png` would take the first image for it.
    if (asked->stats && format_of_name(asked->stats, NULL))
        return usage_error(asked->command, "--stats writes CSV, and %s is named like an image",
                           asked->stats);
    int status = name_outputs(asked, inputs, false);
    if (!status) status = name_outputs(asked, inputs, true);
    if (!status) status = check_outputs(asked, inputs);
    if (status) return status;
    const bool created = create_folders_above(inputs->files->output) &&
                         create_folders_above(inputs->files->preview) &&
                         create_folders_above(asked->stats);
    return created ? EXIT_SUCCESS : EXIT_WORK_FAILED;
}

char *choose_temporary_folder(const settings *asked, const input_list *inputs) {
    const char *named = getenv("TMPDIR"), *output = inputs->files->output;
    if (named && *named) return format_path("%s", named);
    if (!output) return format_path(asked->memory ? "/var/tmp" : "/tmp");
    return format_path("%.*s.", (int)(basename(output) - output), output);
}
