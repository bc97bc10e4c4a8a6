// A whole run of an image command.
#pragma once

#include "images/settings.h"

// Returns the exit status.
int run_image_command(settings asked);
