// Compressing: its entry, and its typed calls.
#include "core/array.h"
#include "core/status.h"
#include "image/call.h"
#include "image/foreground.h"
#include "ops/compress/compress.h"
#include "ops/operations.h"
#include "runs/components.h"

static skerry_status check(sk_request *request) {
    const skerry_compress_options *options = (const void *)request->options;
    const skerry_type type = request->types[SK_INPUT];
    SK_TRY(sk_check_reserved(options->reserved, sizeof options->reserved));
    if (sk_type_is_float(type))
        return sk_fail(SKERRY_ERROR_TYPE, "compress takes integer labels, not %s",
                       skerry_type_name(type));
    if (options->counts32 && request->operands.count &&
        (request->location == SKERRY_HOST || options->execution.device || !request->pixels))
        SK_REFUSE("counts32 is for images with pixels on a GPU, with no device named");
    SK_TRY(sk_choose_label_type(request));

    const sk_labelling values = {sk_nonzero_rule(type), .input_size = skerry_type_size(type),
                                 .output_size = skerry_type_size(request->types[SK_OUTPUT]),
                                 .by_value = true};
    *(sk_compressing *)request->parameters =
        (sk_compressing){values, options->counts32, options->by_first_pixel};
    // The values of a narrow type cannot be more numerous than the type allows.
    if (sk_all_bits(values.input_size) <= request->results.count_limit)
        request->results.safe_pixels = INT64_MAX;
    return SKERRY_OK;
}

const sk_operation sk_compress_operation = {
    {"compress", {{"image"}, {"out", true}}, .has_counts = true},
    .in_place = true,
    .takes_indirect = true,
    .parameter_size = sizeof(sk_compressing),
    .check = check,
    .backends =
        &(const sk_backends){sk_compress_on_host, sk_compress_on_gpu, sk_compress_workspace},
    .cost = sk_labelling_cost,
};

skerry_status skerry_compress(skerry_context *context, const skerry_array *images,
                              const skerry_array *labels, size_t count, int64_t *counts,
                              const skerry_compress_options *options) {
    return skerry_run(
        context,
        &(skerry_call){&sk_compress_operation.about, options, count, {images, labels}, counts});
}

skerry_status skerry_compress_workspace_size(const skerry_array *images, size_t count,
                                             const skerry_compress_options *options,
                                             size_t *bytes) {
    return sk_workspace_size(&(skerry_call){&sk_compress_operation.about, options, count, {images}},
                             bytes);
}
