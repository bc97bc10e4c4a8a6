// A whole run of an image command.
#pragma once

#include "command.h"

// Returns the exit status.
int run_image_command(const command *self, int argc, char **argv);
