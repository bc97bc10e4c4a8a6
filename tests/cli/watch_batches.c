// Prints the device and the number of arrays of each call to skerry_label on standard error.
#include "skerry.h"

#include <stdio.h>

__typeof__(skerry_label) __real_skerry_label, __wrap_skerry_label;

skerry_status __wrap_skerry_label(skerry_context *context, const skerry_array *images,
                                  const skerry_array *labels, size_t count, int64_t *counts,
                                  const skerry_label_options *options) {
    if (counts) fprintf(stderr, "%s %zu\n", options->execution.device, count);
    return __real_skerry_label(context, images, labels, count, counts, options);
}
