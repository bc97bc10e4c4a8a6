// What follows from the settings.
#include "options/settings.h"

#include <string.h>

const char *table_path(const settings *asked, table_kind kind) {
    return kind == CONTACT_TABLE ? asked->contacts : asked->stats;
}

const char *coco_path(const settings *asked) {
    return asked->outline_format == OUTLINES_COCO ? asked->outlines : NULL;
}

bool writes_files(const settings *asked) {
    return asked->output || asked->preview || asked->overlay || asked->outlines || asked->stats ||
           asked->contacts;
}

bool shows_columns(const settings *asked) {
    return asked->stats || (asked->outlines && !coco_path(asked));
}

bool names_standard_output(const char *path) {
    return path && (!strcmp(path, "-") || !strcmp(path, "/dev/stdout"));
}

bool table_is_on_standard_output(const settings *asked) {
    return names_standard_output(asked->stats) || names_standard_output(asked->contacts);
}

bool has_threshold(const settings *asked) { return asked->otsu || asked->labelling.threshold.kind; }

bool has_filter(const settings *asked) {
    return asked->labelling.min_size || asked->labelling.largest || asked->least_size.typed ||
           asked->labelling.keep_count;
}

bool chooses_by_rows(const settings *asked) {
    return asked->labelling.keep_count || asked->labelling.values || asked->joint;
}

int thread_count(const settings *asked) {
    const int given = asked->labelling.execution.threads;
    return given ? given : skerry_default_threads();
}

bool is_by_value(const settings *asked) {
    return !has_threshold(asked) && !asked->labelling.invert &&
           asked->labelling.mode != SKERRY_MODE_BINARY;
}

phrase whole_image_options(const settings *asked) {
    const struct {
        bool is_given;
        const char *name;
    } options[] = {{asked->labelling.split, "--split"},
                   {asked->labelling.fill_holes, "--fill-holes"},
                   {asked->labelling.keep_count, "--keep"},
                   {asked->labelling.values, "--values"},
                   {asked->instances, "--instances"},
                   {asked->contacts, "--contacts"},
                   {asked->outlines, "--outlines"},
                   {asked->overlay, "--overlay"},
                   {asked->names_intensities, "a named or repeated --intensity"},
                   {asked->columns_need_whole_image, "these --columns"}};
    phrase list = {""};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].is_given)
            list = format_phrase("%s%s%s", list.text, *list.text ? " and " : "", options[i].name);
    return list;
}

bool needs_whole_image(const settings *asked) { return *whole_image_options(asked).text; }

double scalar_value(skerry_scalar scalar) {
    switch (scalar.kind) {
    case SKERRY_SCALAR_UNSET: return 0;
    case SKERRY_SCALAR_INT: return (double)scalar.as_int;
    case SKERRY_SCALAR_UINT: return (double)scalar.as_uint;
    default: return scalar.as_real;
    }
}
