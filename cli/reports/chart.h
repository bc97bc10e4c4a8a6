// Showing the rows of a bandwidth report to people.
#pragma once

#include "reports/output.h"

#include <stdio.h>

// "Host to device, pinned".
phrase copy_title(const skerry_record *row);

// How many rows from `first` on are one kind of copy at growing sizes.
size_t rows_in_series(const skerry_report *measured, size_t first);

// A table, in which a sweep's series get bars.
void print_transfers(const skerry_report *measured);

// Speed against size, as SVG.
void write_plot(const skerry_report *measured, FILE *file);
