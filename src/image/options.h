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
skerry_status sk_set_int32(const sk_option *option, void *member, const skerry_setting *value);
skerry_status sk_set_int64(const sk_option *option, void *member, const skerry_setting *value);
skerry_status sk_set_scalar(const sk_option *option, void *member, const skerry_setting *value);

// One integer or a list, into the SKERRY_AXIS bits of a uint32_t.
skerry_status sk_set_axes(const sk_option *option, void *member, const skerry_setting *value);

// Fails with "NAME must be WANTED".
skerry_status sk_wrong_kind(const sk_option *option, const char *wanted);

double sk_scalar_value(skerry_scalar scalar);
