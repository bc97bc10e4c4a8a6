// The check that no output replaces an input or another output.
#include "outputs/outputs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
    uint64_t device, inode;
    size_t order;
} file_use;

typedef struct {
    file_use *uses;
    size_t count;
    char *folder, *resolved_folder; // of the latest new file, since most share one
} use_list;

static char *resolve_output(use_list *list, const char *path) {
    const char *name = basename(path);
    const size_t length = name - path;
    struct stat status;
    if (!length || !*name || *name == '.' || !lstat(path, &status)) return resolve(path);
    if (!list->folder || strlen(list->folder) != length ||
        strncmp(list->folder, path, length) != 0) {
        free(list->folder);
        free(list->resolved_folder);
        list->folder = format_path("%.*s", (int)length, path);
        list->resolved_folder = resolve(list->folder);
    }
    return format_path("%s%s%s", list->resolved_folder, separator_after(list->resolved_folder),
                       name);
}

static void add_use(use_list *list, const char *path, const char *made_from) {
    if (!path) return;
    char *resolved = made_from ? resolve_output(list, path) : NULL;
    const file_facts file = facts_of(made_from ? resolved : path);
    if (!file.exists && !made_from) return;
    const file_use use = {path, made_from, resolved, file.device, file.inode, list->count};
    if (!grow(&list->uses, list->count, sizeof use)) fatal_error("out of memory");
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

static void refuse_clashes(use_list *list) {
    if (!list->count) return;
    qsort(list->uses, list->count, sizeof *list->uses, compare_uses);
    for (const file_use *later = list->uses + 1; later < list->uses + list->count; later++) {
        const file_use *earlier = later - 1;
        if (!later->made_from || compare_files(earlier, later)) continue;
        if (!earlier->made_from)
            usage_error("writing %s would overwrite the input %s", later->path, earlier->path);
        if (earlier->made_from == later->made_from)
            usage_error("both outputs of %s would be written to %s", later->made_from, later->path);
        usage_error("%s and %s would both be written to %s", earlier->made_from, later->made_from,
                    later->path);
    }
}

void check_outputs(const settings *asked, const input_list *inputs) {
    use_list list = {0};
    const input_file *end = inputs->files + inputs->count;
    add_use(&list, asked->file_list, NULL);
    for (const input_file *file = inputs->files; file < end; file++) {
        add_use(&list, file->path, NULL);
        for (int i = 0; i < asked->intensity_count; i++) add_use(&list, file->intensities[i], NULL);
    }
    if (!names_standard_output(asked->stats)) add_use(&list, asked->stats, "the table");
    if (!names_standard_output(asked->contacts)) add_use(&list, asked->contacts, "the contacts");
    add_use(&list, coco_path(asked), "the COCO file");
    for (const input_file *file = inputs->files; file < end; file++) {
        add_use(&list, file->output, file->path);
        add_use(&list, file->preview, file->path);
        add_use(&list, file->overlay, file->path);
        add_use(&list, file->geojson, file->path);
    }
    refuse_clashes(&list);
    for (size_t i = 0; i < list.count; i++) free(list.uses[i].resolved);
    free(list.uses);
    free(list.folder);
    free(list.resolved_folder);
}
