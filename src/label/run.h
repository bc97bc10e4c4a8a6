// Carrying out a request.
#pragma once

#include "label/plan.h"

// Checks the request, chooses where it runs, and runs it.
skerry_status sk_run_request(skerry_context *context, sk_request *request, int64_t *counts);

skerry_status sk_request_workspace_size(sk_request *request, size_t *bytes);
