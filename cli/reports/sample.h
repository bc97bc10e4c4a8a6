// What the two commands that stand in for NVIDIA's samples share.
#pragma once

#include "reports/output.h"

// Prints and exits as NVIDIA's samples do when CUDA has failed, with our diagnosis on standard
// error.
_Noreturn void fail_like_sample(const skerry_report *findings);

// Likewise for a refusal of our own.
_Noreturn void refuse_like_sample(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Like parse_options, but the samples take a flag with two dashes, one or none, and in any case.
// Wrong usage exits as the samples do.
void parse_sample_flags(int argc, char **argv, void *settings);
