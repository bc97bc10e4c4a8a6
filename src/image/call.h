// What an operation's own public functions need beside skerry_run.
#pragma once

#include "skerry.h"

// What the call would need on a GPU, wherever its arrays are.
skerry_status sk_workspace_size(const skerry_call *call, size_t *bytes);
