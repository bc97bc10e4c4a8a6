// The names of a run's outputs, and their folders.
#pragma once

#include "inputs/inputs.h"

// Names each file's outputs and creates their folders. It refuses outputs that would replace an
// input, each other or, without --overwrite, a file of the user's own.
bool plan_outputs(const settings *asked, input_list *inputs);

// The part of that which refuses clashes.
void check_outputs(const settings *asked, const input_list *inputs);

// Whether there is a file at the path that is neither named like the text that would replace it,
// nor starts as that does.
bool is_foreign_text(const char *path, const char *extension, const char *opening);

// Where temporary files go: TMPDIR, or else beside the outputs, because /tmp may be held in memory.
char *choose_temporary_folder(const settings *asked, const input_list *inputs);
