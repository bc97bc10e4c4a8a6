// The commands that work on devices.
#include "command.h"

#include <stddef.h>

const command *const device_commands[] = {NULL};
