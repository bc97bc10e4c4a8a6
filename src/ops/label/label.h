// Labelling as the first step of another operation.
#pragma once

#include "ops/label/steps.h"

// Those of `fill_holes`, `split` and `spacing`.
extern const sk_option sk_step_options[];

// For a request whose options start with skerry_label_options, and its parameters with an
// sk_label_steps. Its back ends then paint uint32 labels into a view that the operation provides.
skerry_status sk_check_inner_labelling(sk_request *request, bool unconnected);
