// The options of every operation that finds components: those of skerry_label_options.
#pragma once

#include "image/operation.h"
#include "runs/components.h"

extern const sk_option sk_labelling_options[];

typedef struct {
    uint64_t bits;
    bool exists; // the images' type can hold it
} sk_background;

// Whether all values but the background count as one.
bool sk_is_binary(const skerry_label_options *options);

// The row of `spacing`, for the operations that take it from these options.
skerry_status sk_set_spacing(const sk_option *option, void *member, const skerry_setting *value);

static inline bool sk_has_spacing(const skerry_label_options *options) {
    return options->spacing[0] || options->spacing[1] || options->spacing[2];
}

// Whether any option is set that only labelling and measuring have.
static inline bool sk_reshapes(const skerry_label_options *options) {
    return options->fill_holes || options->split || options->prominence.kind;
}

// Or one that only `keep` and `values` need.
static inline bool sk_selects(const skerry_label_options *options) {
    return options->keep_count || options->values || options->intensities || options->channel_names;
}

// Checks the periodic axes and the connectivity against a request's arrays. Gives the number of
// axes along which neighbours may differ.
skerry_status sk_check_neighbours(sk_request *request, uint32_t wrap, int connectivity,
                                  uint32_t *moved);

// For an input that an earlier step turns into a mask. Components keep the values of the first.
void sk_label_mask_instead(sk_labelling *labelling);

#define SK_INTENSITY_ROLE                                                                          \
    { "intensity", .optional = true, .has_channels = true }

// Begins the measuring of components whose labelling has been checked.
skerry_status sk_begin_measuring(const sk_request *request, const skerry_label_options *options,
                                 sk_components *components);

// Checks all of them against a request's arrays. `output_size` is left for the caller.
skerry_status sk_check_labelling(sk_request *request, const skerry_label_options *options,
                                 sk_labelling *labelling, sk_background *background);
