/* Skerry: exact connected-component labelling on CPUs and NVIDIA GPUs. Include only this.
 *
 * Every call that can fail returns a status, and skerry_error_message() then names the cause. The
 * library never prints or exits. A zeroed options struct, or NULL, means the defaults. */
#ifndef SKERRY_H
#define SKERRY_H

#define SKERRY_VERSION "0.2.0"

/* C++ may need these outside extern "C". */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "skerry/blocks.h"
#include "skerry/core.h"
#include "skerry/distance.h"
#include "skerry/interop.h"
#include "skerry/label.h"
#include "skerry/operations.h"
#include "skerry/outlines.h"
#include "skerry/pairs.h"
#include "skerry/ragged.h"
#include "skerry/reports.h"
#include "skerry/schedule.h"
#include "skerry/table.h"

#ifdef __cplusplus
}
#endif

#endif
