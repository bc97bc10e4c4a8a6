// Choosing one place for a call that is not spread over lanes.
#pragma once

#include "skerry.h"

// Reads a device list such as "cpu,cuda:0", and fails if it names a device that is missing. The
// call runs where its `data` is if the list allows that, and otherwise on the list's lowest GPU, or
// on the host if it has none.
skerry_status sk_place(const char *devices, skerry_location data, skerry_location *place);
