// Options by name.
#pragma once

#include "skerry.h"

// How the options of every operation begin.
typedef struct __attribute__((may_alias)) {
    skerry_execution execution;
    int32_t ndim;
} sk_image_options;

// A list of these ends with one that has no name.
typedef struct sk_option {
    const char *name;
    // `member` lies `offset` bytes into the operation's options. The value is not the default.
    skerry_status (*set)(const struct sk_option *option, void *member, const skerry_setting *value);
    size_t offset;
    int64_t least; // of an integer
} sk_option;

// An integer past its member's range is taken as the greatest.
skerry_status sk_set_flag(const sk_option *option, void *member, const skerry_setting *value);
skerry_status sk_set_opposite(const sk_option *option, void *member, const skerry_setting *value);
skerry_status sk_set_int32(const sk_option *option, void *member, const skerry_setting *value);
skerry_status sk_set_int64(const sk_option *option, void *member, const skerry_setting *value);
skerry_status sk_set_scalar(const sk_option *option, void *member, const skerry_setting *value);

skerry_status sk_set_text(const sk_option *option, void *member, const skerry_setting *value);

// A size into an int64_t, for which True stands for any.
skerry_status sk_set_limit(const sk_option *option, void *member, const skerry_setting *value);
skerry_status sk_set_real(const sk_option *option, void *member, const skerry_setting *value);

// One number, or one for each axis, in which case `*axes` says how many.
skerry_status sk_read_spacing(const sk_option *option, const skerry_setting *value,
                              double spacing[3], int32_t *axes);

// Checks that against images with the axes that `axis_counts` has bits for, and makes 1 of 0.
skerry_status sk_check_spacing(const double given[3], int32_t axes, uint32_t axis_counts,
                               double spacing[3]);

// One integer or a list, into the SKERRY_AXIS bits of a uint32_t.
skerry_status sk_set_axes(const sk_option *option, void *member, const skerry_setting *value);

// Fails with "NAME must be WANTED".
skerry_status sk_wrong_kind(const sk_option *option, const char *wanted);

double sk_scalar_value(skerry_scalar scalar);
