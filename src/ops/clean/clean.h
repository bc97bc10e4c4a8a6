// Cleaning: the input without its dropped components, and then a second pass over that output,
// which labels the background and fills the holes among its components.
#pragma once

#include "runs/options.h"
#include "select/by_rows.h"

typedef struct {
    sk_labelling dropping, filling;
    uint64_t background; // its bits in the output
    bool makes_mask;     // of ones and zeros, rather than of the input's values
    bool fills;
    const sk_by_rows *by_rows;           // NULL, or what drops components in place of `dropping`
    const skerry_label_options *classes; // NULL, or those whose `values` alone fill holes
    skerry_type type;
} sk_cleaning;

extern const sk_backends sk_clean_backends;

static inline sk_elements sk_elements_of(const sk_cleaning *cleaning) {
    return (sk_elements){cleaning->dropping.rule, cleaning->dropping.input_size,
                         cleaning->makes_mask, cleaning->background};
}

// Completes a cleaning that has its `dropping`, from sk_check_labelling.
skerry_status sk_set_up_cleaning(const sk_request *request, const skerry_label_options *options,
                                 sk_background background, int64_t fill_holes,
                                 sk_cleaning *cleaning);

skerry_status sk_clean_on_host(sk_host_task *task);
skerry_status sk_clean_on_host_wide(sk_host_task *task);
skerry_status sk_clean_on_gpu(sk_gpu_task *task);
skerry_status sk_clean_workspace(const sk_plan *plan, const void *parameters, size_t *bytes);
