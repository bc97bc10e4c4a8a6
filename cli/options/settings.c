// What follows from the settings.
#include "options/settings.h"

#include <string.h>

bool table_is_on_standard_output(const settings *asked) {
    return asked->stats && (!strcmp(asked->stats, "-") || !strcmp(asked->stats, "/dev/stdout"));
}

bool has_threshold(const settings *asked) { return asked->otsu || asked->labelling.threshold.kind; }

bool has_filter(const settings *asked) {
    return asked->labelling.min_size || asked->labelling.largest;
}

int thread_count(const settings *asked) {
    const int given = asked->labelling.execution.threads;
    return given ? given : skerry_default_threads();
}

bool is_by_value(const settings *asked) {
    return !has_threshold(asked) && !asked->labelling.invert &&
           asked->labelling.mode != SKERRY_MODE_BINARY;
}

const char *whole_image_options(const settings *asked) {
    if (!asked->labelling.fill_holes) return asked->labelling.split ? "--split" : NULL;
    return asked->labelling.split ? "--split and --fill-holes" : "--fill-holes";
}

double scalar_value(skerry_scalar scalar) {
    switch (scalar.kind) {
    case SKERRY_SCALAR_UNSET: return 0;
    case SKERRY_SCALAR_INT: return (double)scalar.as_int;
    case SKERRY_SCALAR_UINT: return (double)scalar.as_uint;
    default: return scalar.as_real;
    }
}
