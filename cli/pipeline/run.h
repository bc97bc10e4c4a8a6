// A whole run of an image command.
#pragma once

#include "options/settings.h"

// Does all that the settings ask, and returns the exit status.
int run_image_command(settings asked);
