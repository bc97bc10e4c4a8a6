// Run-length codes: their entry, and their typed call.
#include "core/array.h"
#include "core/status.h"
#include "image/foreground.h"
#include "ops/operations.h"
#include "ops/rle/rle.h"

static const sk_option own_options[] = {
    {"instances", sk_set_flag, offsetof(skerry_rle_options, instances)},
    {"threshold", sk_set_scalar, offsetof(skerry_rle_options, threshold)},
    {0}};

static skerry_status check_sizes(const sk_request *request) {
    if (request->largest_image > UINT32_MAX || request->images > UINT32_MAX)
        SK_REFUSE("rle takes fewer than 2^32 images, of fewer than 2^32 pixels each");
    for (size_t i = 0; i < request->operands.count; i++) {
        const skerry_array *array = &request->operands.lists[SK_INPUT][i];
        if (!array->shape[array->ndim - 1] || !array->shape[array->ndim - 2])
            SK_REFUSE("image has an axis of length 0, and so no code");
    }
    return SKERRY_OK;
}

static skerry_status check(sk_request *request) {
    const skerry_rle_options *options = (const void *)request->options;
    const skerry_type type = request->types[SK_INPUT];
    sk_encoding *asked = request->parameters;
    SK_TRY(sk_check_reserved(options->reserved, sizeof options->reserved));
    SK_TRY(sk_require_planes(request));
    SK_TRY(check_sizes(request));
    if (options->instances && options->threshold.kind)
        SK_REFUSE("threshold makes one mask, so it conflicts with instances");
    if (sk_type_is_float(type) && !options->threshold.kind)
        return sk_fail(SKERRY_ERROR_TYPE, "the image is %s: %s", skerry_type_name(type),
                       options->instances ? "instances need integer labels"
                                          : "pass threshold, such as 0.5, or 0 for logits");
    *asked = (sk_encoding){{.size = skerry_type_size(type), .instances = options->instances},
                           request->operation->about.nesting};
    request->table_needs_host = true;
    return sk_make_rule(type, &(skerry_label_options){.threshold = options->threshold},
                        &asked->classing.rule, &(uint64_t){0}, &(bool){false});
}

const sk_operation sk_rle_operation = {
    {"rle",
     {{"image"}},
     .nesting =
         &(const skerry_nesting){
             {"bytes", "code_offsets", "image_offsets"}, SKERRY_UINT8, 1, .on_host = true}},
    .options = {own_options},
    .parameter_size = sizeof(sk_encoding),
    .check = check,
    .backends = &(const sk_backends){sk_rle_on_host, sk_rle_on_gpu},
};

skerry_status skerry_rle(skerry_context *context, const skerry_array *masks, size_t count,
                         skerry_ragged *codes, const skerry_rle_options *options) {
    return skerry_run(
        context, &(skerry_call){&sk_rle_operation.about, options, count, {masks}, .ragged = codes});
}
