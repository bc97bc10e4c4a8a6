// Finds an option's row, and converts its value.
#include "image/options.h"

#include "core/basics.h"
#include "core/status.h"

#include <inttypes.h>
#include <math.h>

skerry_status sk_wrong_kind(const sk_option *option, const char *wanted) {
    return sk_fail(SKERRY_ERROR_TYPE, "%s must be %s", option->name, wanted);
}

double sk_scalar_value(skerry_scalar scalar) {
    return scalar.kind == SKERRY_SCALAR_INT    ? (double)scalar.as_int
           : scalar.kind == SKERRY_SCALAR_UINT ? (double)scalar.as_uint
                                               : scalar.as_real;
}

static bool is_number(const skerry_setting *value) { return value->kind <= SKERRY_SETTING_NUMBER; }

skerry_status sk_set_flag(const sk_option *option, void *member, const skerry_setting *value) {
    if (!is_number(value)) return sk_wrong_kind(option, "True or False");
    *(bool *)member = sk_scalar_value(value->number) != 0;
    return SKERRY_OK;
}

skerry_status sk_set_opposite(const sk_option *option, void *member, const skerry_setting *value) {
    SK_TRY(sk_set_flag(option, member, value));
    *(bool *)member = !*(bool *)member;
    return SKERRY_OK;
}

skerry_status sk_set_scalar(const sk_option *option, void *member, const skerry_setting *value) {
    if (!is_number(value)) return sk_wrong_kind(option, "a number");
    *(skerry_scalar *)member = value->number;
    return SKERRY_OK;
}

static skerry_status read_integer(const sk_option *option, skerry_scalar number, int64_t *integer) {
    if (number.kind > SKERRY_SCALAR_UINT) return sk_wrong_kind(option, "an integer");
    *integer = number.kind == SKERRY_SCALAR_UINT && number.as_int < 0 ? INT64_MAX : number.as_int;
    if (*integer < option->least)
        SK_REFUSE("%s must be at least %" PRId64 ", not %" PRId64, option->name, option->least,
                  *integer);
    return SKERRY_OK;
}

skerry_status sk_set_int64(const sk_option *option, void *member, const skerry_setting *value) {
    return is_number(value) ? read_integer(option, value->number, member)
                            : sk_wrong_kind(option, "an integer");
}

skerry_status sk_set_int32(const sk_option *option, void *member, const skerry_setting *value) {
    int64_t integer = 0;
    SK_TRY(sk_set_int64(option, &integer, value));
    *(int32_t *)member = (int32_t)SK_MIN(integer, INT32_MAX);
    return SKERRY_OK;
}

skerry_status sk_set_limit(const sk_option *option, void *member, const skerry_setting *value) {
    SK_TRY(sk_set_int64(option, member, value));
    if (value->kind == SKERRY_SETTING_FLAG && value->number.as_int) *(int64_t *)member = INT64_MAX;
    return SKERRY_OK;
}

skerry_status sk_set_text(const sk_option *option, void *member, const skerry_setting *value) {
    if (value->kind != SKERRY_SETTING_TEXT) return sk_wrong_kind(option, "a string");
    *(const char **)member = value->text;
    return SKERRY_OK;
}

skerry_status sk_set_real(const sk_option *option, void *member, const skerry_setting *value) {
    if (value->kind != SKERRY_SETTING_NUMBER) return sk_wrong_kind(option, "a number");
    *(double *)member = sk_scalar_value(value->number);
    return SKERRY_OK;
}

skerry_status sk_read_spacing(const sk_option *option, const skerry_setting *value,
                              double spacing[3], int32_t *axes) {
    const bool is_list = value->kind == SKERRY_SETTING_LIST;
    if (!is_list && !is_number(value))
        return sk_wrong_kind(option, "a number, or one for each axis");
    if (is_list && (value->count < 1 || value->count > 3))
        SK_REFUSE("spacing must be one number, or one for each axis");
    *axes = is_list ? (int32_t)value->count : 0;
    for (size_t axis = 0; axis < (is_list ? value->count : 3); axis++) {
        spacing[axis] = sk_scalar_value(is_list ? value->items[axis] : value->number);
        if (!spacing[axis]) SK_REFUSE("spacing must be positive and finite");
    }
    return SKERRY_OK;
}

skerry_status sk_check_spacing(const double given[3], int32_t axes, uint32_t axis_counts,
                               double spacing[3]) {
    for (int ndim = 1; axes && ndim <= 3; ndim++)
        if (axis_counts >> ndim & 1 && axes != ndim)
            SK_REFUSE("spacing must be one number, or %d, not %d", ndim, axes);
    for (int axis = 0; axis < 3; axis++) {
        if (!isfinite(given[axis]) || given[axis] < 0)
            SK_REFUSE("spacing must be positive and finite");
        spacing[axis] = given[axis] ? given[axis] : 1;
    }
    return SKERRY_OK;
}

// Axes past any image's all become one such, which the checks refuse.
skerry_status sk_set_axes(const sk_option *option, void *member, const skerry_setting *value) {
    const bool is_list = value->kind == SKERRY_SETTING_LIST;
    if (!is_list && value->kind != SKERRY_SETTING_NUMBER)
        return sk_wrong_kind(option, "a tuple of axes");
    for (size_t i = 0; i < (is_list ? value->count : 1); i++) {
        int64_t axis = 0;
        SK_TRY(read_integer(option, is_list ? value->items[i] : value->number, &axis));
        *(uint32_t *)member |= SKERRY_AXIS((int32_t)SK_MIN(axis, 3));
    }
    return SKERRY_OK;
}
