// Where a checked request runs.
#pragma once

#include "image/operation.h"

// Spreads host images over devices if that pays, and otherwise runs in one place.
skerry_status sk_place_request(skerry_context *context, const sk_request *request);

// Work on a request's arrays, once they are at the site.
typedef skerry_status sk_placed_work(void *state, const sk_site *site, const sk_operands *operands);

// Runs other work than the operation's own on them, on one of the request's devices.
skerry_status sk_run_placed(skerry_context *context, const sk_request *request,
                            sk_placed_work *work, void *state);
