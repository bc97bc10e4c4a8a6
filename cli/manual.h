// The overview, the man page and bash completion, all made from the tables of commands.
#pragma once

#include "command.h"

// The command at that place in the overview, or NULL after the last.
const command *command_at(int index);

void print_overview(FILE *stream);
void print_man_page(void);
void print_bash_completion(void);
