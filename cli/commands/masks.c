// A mask is what cleaning gives when it is asked to drop and fill nothing.
#include "commands/masks.h"

#include "formats/failure.h"

bool make_mask(skerry_context *context, skerry_label_options rule, const skerry_array *input,
               void *mask) {
    const skerry_array output = {mask, SKERRY_BOOL, input->ndim, input->shape};
    return !skerry_clean(context, input, &output, 1, &(skerry_clean_options){rule}) ||
           FAIL("%s", skerry_error_message());
}
