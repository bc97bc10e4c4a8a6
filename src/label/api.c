// The public labelling calls, each stated as a request.
#include "core/status.h"
#include "label/run.h"

static sk_request labelling(const skerry_array *images, size_t count,
                            const skerry_label_options *options) {
    static const skerry_label_options defaults;
    return (sk_request){.images = images,
                        .count = count,
                        .options = options ? options : &defaults,
                        .action = SK_WRITE_LABELS};
}

skerry_status skerry_label(skerry_context *context, const skerry_array *images,
                           const skerry_array *labels, size_t count, int64_t *counts,
                           const skerry_label_options *options) {
    sk_request request = labelling(images, count, options);
    request.outputs = labels;
    if (!labels && counts) request.action = SK_WRITE_NOTHING;
    return sk_run_request(context, &request, counts);
}

skerry_status skerry_label_workspace_size(const skerry_array *images, size_t count,
                                          const skerry_label_options *options, size_t *bytes) {
    sk_request request = labelling(images, count, options);
    return sk_request_workspace_size(&request, bytes);
}

skerry_status skerry_measure(skerry_context *context, const skerry_array *images,
                             const skerry_array *labels, size_t count, int64_t *counts,
                             skerry_table *table, const skerry_measure_options *options) {
    static const skerry_measure_options defaults;
    if (!options) options = &defaults;
    sk_request request = labelling(images, count, &options->label);
    request.outputs = labels;
    request.intensities = options->intensities;
    request.measuring = options;
    request.table = table;
    if (!labels) request.action = SK_WRITE_NOTHING;
    return sk_run_request(context, &request, counts);
}

static skerry_status cleaning(sk_request *request, const skerry_array *images, size_t count,
                              const skerry_clean_options *options) {
    *request = labelling(images, count, options ? &options->label : NULL);
    request->action = SK_WRITE_VALUES;
    if (!options) return SKERRY_OK;
    request->fill_holes = options->fill_holes;
    return sk_check_reserved(options->reserved, sizeof options->reserved);
}

skerry_status skerry_clean(skerry_context *context, const skerry_array *images,
                           const skerry_array *outputs, size_t count,
                           const skerry_clean_options *options) {
    sk_request request;
    SK_TRY(cleaning(&request, images, count, options));
    request.outputs = outputs;
    return sk_run_request(context, &request, NULL);
}

skerry_status skerry_clean_workspace_size(const skerry_array *images, size_t count,
                                          const skerry_clean_options *options, size_t *bytes) {
    sk_request request;
    SK_TRY(cleaning(&request, images, count, options));
    return sk_request_workspace_size(&request, bytes);
}

// `shared` receives the options that compressing shares with labelling.
static skerry_status compressing(sk_request *request, skerry_label_options *shared,
                                 const skerry_array *images, size_t count,
                                 const skerry_compress_options *options) {
    *request = labelling(images, count, shared);
    request->action = SK_WRITE_COMPRESSED;
    if (!options) return SKERRY_OK;
    shared->execution = options->execution;
    shared->ndim = options->ndim;
    request->counts32 = options->counts32;
    request->by_first_pixel = options->by_first_pixel;
    return sk_check_reserved(options->reserved, sizeof options->reserved);
}

skerry_status skerry_compress(skerry_context *context, const skerry_array *images,
                              const skerry_array *labels, size_t count, int64_t *counts,
                              const skerry_compress_options *options) {
    sk_request request;
    skerry_label_options shared = {0};
    SK_TRY(compressing(&request, &shared, images, count, options));
    request.outputs = labels;
    return sk_run_request(context, &request, counts);
}

skerry_status skerry_compress_workspace_size(const skerry_array *images, size_t count,
                                             const skerry_compress_options *options,
                                             size_t *bytes) {
    sk_request request;
    skerry_label_options shared = {0};
    SK_TRY(compressing(&request, &shared, images, count, options));
    return sk_request_workspace_size(&request, bytes);
}
