// Gives back what every layer keeps between calls.
#include "core/scratch.h"
#include "device/state.h"

skerry_status skerry_release_memory(void) {
    sk_release_kept_scratch();
    sk_trim_heap();
    return sk_device_release_memory();
}
