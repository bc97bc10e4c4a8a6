// The overview, help, the man page and bash completion, all made from the tables of commands.
#pragma once

#include "options/command.h"

extern const command *const commands[]; // in the order of the overview, ending with NULL

void print_overview(FILE *stream);
void print_help(const command *self);
void print_man_page(void);
void print_bash_completion(void);
