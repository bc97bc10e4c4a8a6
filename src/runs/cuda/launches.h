// The functions that launch the stages' kernels.
#pragma once

#include "runs/cuda/jobs.h"

#define SK_MODULE sk_runs_kernels
SK_RUNS_KERNELS(SK_LAUNCHER)
