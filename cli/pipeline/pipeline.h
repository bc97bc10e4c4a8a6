// Runs many files at once, in bounded memory, and delivers them in order.
#pragma once

#include "pipeline/job.h"

// Calls `deliver` once for each input, in order, from one thread at a time. With a GPU, all of the
// labelling goes through `context`. Gives false if there was no memory to start.
bool run_pipeline(skerry_context *context, const settings *asked, const input_list *inputs,
                  void (*deliver)(void *receiver, job *finished), void *receiver);
