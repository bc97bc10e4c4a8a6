// What a whole number among the facts of a device is if the system does not say.
#pragma once

enum { SK_UNKNOWN = -1 };
