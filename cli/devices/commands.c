// The list of device commands.
#include "commands.h"

#include <stddef.h>

const command *const device_commands[] = {
    &sum_command,   &tasks_command,        &devices_command,        &bandwidth_command,
    &check_command, &device_query_command, &bandwidth_test_command, NULL};
