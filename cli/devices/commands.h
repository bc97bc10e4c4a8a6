// The commands that work on devices, one in each file of this folder.
#pragma once

#include "command.h"

extern const command devices_command, bandwidth_command, check_command, sum_command, tasks_command;
extern const command device_query_command, bandwidth_test_command;
