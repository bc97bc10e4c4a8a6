// Reading a list of devices, such as "cpu,cuda:0,cuda:1".
#pragma once

#include "device/driver.h"

typedef struct {
    bool automatic;                   // NULL or "auto"; nothing else is then set
    bool host;                        // "cpu"
    bool every_gpu;                   // "cuda"
    int gpu_count, gpus[SK_MAX_GPUS]; // "cuda:N", in the order given, repeats included
} sk_selection;

typedef struct {
    char text[24];
} sk_device_name;

// As a list spells it: "cpu" or "cuda:0".
sk_device_name sk_name_of_location(skerry_location location);

// Checks the spelling alone, so it does not start the driver.
skerry_status sk_parse_selection(const char *text, sk_selection *selection);

// Sets bit n for each GPU n that is selected. It fails if one is missing, and starts the driver
// only if any is named.
skerry_status sk_selected_gpus(const sk_selection *selection, uint64_t *gpus);

// Reads a device list such as "cpu,cuda:0", and fails if it names a device that is missing. The
// call runs where its `data` is if the list allows that, and otherwise on the list's lowest GPU, or
// on the host if it has none.
skerry_status sk_place(const char *devices, skerry_location data, skerry_location *place);
