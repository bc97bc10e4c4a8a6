// The passes over a block's own labels, on the host or on the GPU that holds them.
#pragma once

#include "blocks/jobs.h"

#include "image/backends.h"

// Finds each line's greatest label. `job.peaks` is zeroed host memory.
skerry_status sk_find_peaks(const sk_site *site, sk_peaks_job job);

// Makes a plane readable on the host. `*copy` receives NULL, or memory to free after reading.
skerry_status sk_fetch_plane(const sk_site *site, sk_plane *plane, void **copy);

// Writes each pixel's final label. `job.verdicts` is host memory, with `count` entries.
skerry_status sk_renumber(const sk_site *site, sk_renumber_job job, size_t count);
