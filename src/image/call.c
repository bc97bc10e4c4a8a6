// The public ways into any operation: running a call, describing one, and setting its options.
#include "image/call.h"

#include "core/array.h"
#include "core/context.h"
#include "core/interrupt.h"
#include "core/status.h"
#include "image/place.h"
#include "os/pages.h"

#include <string.h>

// Faulting in small pages costs more than most operations do.
static void prefer_huge_outputs(const sk_request *request) {
    for (int operand = SK_OUTPUT; operand < SKERRY_MAX_OPERANDS; operand++) {
        const skerry_array *list = request->operands.lists[operand];
        if (!list || sk_access_of(request, operand) != SKERRY_WRITE) continue;
        for (const skerry_array *array = list; array < list + request->operands.count; array++)
            if (sk_is_contiguous(array)) sk_prefer_huge_pages(array->data, sk_array_bytes(array));
    }
}

skerry_status skerry_run(skerry_context *context, const skerry_call *call) {
    if (!call || !call->operation) SK_REFUSE("call or its operation is a null pointer");
    sk_request request = SK_REQUEST(call);
    SK_TRY(sk_check_call(context, &request.options->execution));
    SK_TRY(sk_check_request(&request));
    if (request.location == SKERRY_HOST) prefer_huge_outputs(&request);
    sk_watch watch;
    sk_watch_begin(&watch, &request.options->execution);
    const sk_operation *operation = request.operation;
    return sk_watch_end(
        &watch, (operation->place ? operation->place : sk_place_request)(context, &request));
}

static skerry_status describe(const skerry_call *call, bool for_gpu,
                              skerry_description *description) {
    sk_request request = SK_REQUEST(call);
    const sk_operation *operation = request.operation;
    request.results_to_come = request.operands.outputs_to_come = true;
    SK_TRY(sk_check_request(&request));
    const skerry_array *first = request.operands.lists[SK_INPUT];
    *description = (skerry_description){
        description->columns, operation->list_columns ? description->column_count : 0,
        .images = request.images,
        .batch_axes = first ? first->ndim - sk_image_axes(&request.operands, first) : 0,
        .image_axes = request.operands.ndim};
    for (int i = 0; i < SKERRY_MAX_OPERANDS; i++) description->types[i] = request.types[i];
    if (operation->list_columns)
        operation->list_columns(&request, description->columns, &description->column_count);
    if ((!for_gpu && request.location == SKERRY_HOST) || !operation->backends->workspace)
        return SKERRY_OK;

    sk_plan plan;
    SK_TRY(sk_plan_create(&plan, &request.operands));
    const skerry_status status =
        operation->backends->workspace(&plan, request.parameters, &description->workspace_size);
    sk_plan_destroy(&plan);
    return status;
}

skerry_status skerry_describe(const skerry_call *call, skerry_description *description) {
    if (!call || !call->operation || !description)
        SK_REFUSE("call, its operation or description is a null pointer");
    if (description->column_count && !description->columns) SK_REFUSE("columns is a null pointer");
    SK_TRY(sk_check_reserved(description->reserved, sizeof description->reserved));
    return describe(call, false, description);
}

skerry_status sk_workspace_size(const skerry_call *call, size_t *bytes) {
    if (!bytes) SK_REFUSE("bytes is a null pointer");
    skerry_description description = {0};
    SK_TRY(describe(call, true, &description));
    *bytes = description.workspace_size;
    return SKERRY_OK;
}

static skerry_status set_device(const sk_option *option, void *member,
                                const skerry_setting *value) {
    if (value->kind != SKERRY_SETTING_TEXT)
        return sk_wrong_kind(option, "a string such as 'cpu' or 'cuda:0'");
    *(const char **)member = value->text;
    return SKERRY_OK;
}

static const sk_option common_options[] = {
    {"ndim", sk_set_int32, offsetof(sk_image_options, ndim), 1},
    {"device", set_device, offsetof(sk_image_options, execution.device)},
    {"threads", sk_set_int32, offsetof(sk_image_options, execution.threads), 1},
    {0}};

skerry_status skerry_set_option(const skerry_operation *operation, skerry_any_options *options,
                                const char *name, const skerry_setting *value) {
    if (!operation || !options || !name || !value) SK_REFUSE("an argument is a null pointer");
    const sk_operation *entry = (const sk_operation *)operation;
    const sk_option *const lists[] = {entry->options[0], entry->options[1], entry->options[2],
                                      entry->options[3], common_options};
    for (size_t i = 0; i < SK_COUNT_OF(lists); i++)
        for (const sk_option *row = lists[i]; row && row->name; row++) {
            if (*row->name != *name || strcmp(row->name, name) != 0) continue;
            if (value->kind == SKERRY_SETTING_NONE) return SKERRY_OK;
            return row->set(row, (char *)options + row->offset, value);
        }
    return sk_fail(SKERRY_ERROR_TYPE, "%s() got an unexpected keyword argument '%s'",
                   operation->name, name);
}
