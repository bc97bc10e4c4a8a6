// Gives back what every layer keeps between calls.
#include "core/scratch.h"
#include "device/state.h"

#include <malloc.h>

skerry_status skerry_release_memory(void) {
    sk_release_kept_scratch();
#ifdef __GLIBC__
    malloc_trim(0); // its arenas keep freed pages for each thread
#endif
    return sk_device_release_memory();
}
