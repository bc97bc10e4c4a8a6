// The commands that work on images.
#include "command.h"

#include <stddef.h>

const command *const image_commands[] = {NULL};
