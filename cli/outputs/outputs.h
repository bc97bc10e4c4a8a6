// The names of a run's outputs, and their folders.
#pragma once

#include "inputs/inputs.h"

// Names each file's outputs and creates their folders. It refuses outputs that would replace an
// input, each other or, without --overwrite, a file of the user's own.
bool plan_outputs(const settings *asked, input_list *inputs);

// The part of that which refuses clashes.
void check_outputs(const settings *asked, const input_list *inputs);

// Where temporary files go: TMPDIR, or else beside the outputs, because /tmp may be held in memory.
char *choose_temporary_folder(const settings *asked, const input_list *inputs);
