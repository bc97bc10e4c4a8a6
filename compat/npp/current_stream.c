// Asks the program's own NPP for its current stream, however that NPP came into the process.
#include "current_stream.h"

#include <dlfcn.h>

typedef NppStatus stream_getter(NppStreamContext *where);

// It is null unless the program was linked with NPP, statically or dynamically.
extern stream_getter nppGetStreamContext __attribute__((weak));

// A plug-in brings its NPP later, and keeps the symbols to itself. NPP 13 has only the _Ctx forms.
static bool ask_loaded_npp(NppStreamContext *where, NppStatus *status) {
    static const char *const names[] = {"libnppc.so.12", "libnppc.so.11"};
    void *library = NULL;
    for (size_t i = 0; !library && i < sizeof names / sizeof *names; i++)
        library = dlopen(names[i], RTLD_LAZY | RTLD_NOLOAD);
    if (!library) return false;
    stream_getter *get;
    *(void **)&get = dlsym(library, "nppGetStreamContext");
    if (get) *status = get(where);
    dlclose(library);
    return get;
}

NppStatus skerry_npp_current_stream(const void *data, NppStreamContext *where) {
    if (nppGetStreamContext) return nppGetStreamContext(where);
    NppStatus status;
    if (ask_loaded_npp(where, &status)) return status;
    skerry_location location;
    if (skerry_locate(data, &location)) return NPP_CUDA_KERNEL_EXECUTION_ERROR;
    *where = (NppStreamContext){.device = location ? location - SKERRY_CUDA(0) : 0};
    return NPP_SUCCESS;
}
