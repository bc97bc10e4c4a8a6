// What the two commands that stand in for NVIDIA's samples share.
#pragma once

#include "output.h"

// Prints what NVIDIA's samples print when CUDA has failed, with our diagnosis on standard error.
int fail_like_sample(const skerry_report *findings);

// Likewise for a refusal of our own.
int refuse_like_sample(const char *format, ...) __attribute__((format(printf, 1, 2)));

// The samples take a flag with two dashes, one or none, and in any case. If `word` is the flag
// `name`, this returns what follows the name: nothing, or an equals sign and a value.
const char *match_sample_flag(const char *word, const char *name);
