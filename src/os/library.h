// Libraries that are opened at run time, and what this system calls NVIDIA's.
#pragma once

#include <dlfcn.h>

#define SK_CUDA_LIBRARY "libcuda.so.1"
#define SK_NVML_LIBRARY "libnvidia-ml.so.1"
#define SK_WSL_LIBRARIES "/usr/lib/wsl/lib"

// These give NULL on failure. The second finds only a library that the process has loaded.
static inline void *sk_open_library(const char *name) { return dlopen(name, RTLD_NOW); }
static inline void *sk_find_loaded(const char *name) {
    return dlopen(name, RTLD_NOW | RTLD_NOLOAD);
}
static inline void *sk_find_symbol(void *library, const char *name) { return dlsym(library, name); }
static inline const char *sk_library_error(void) { return dlerror(); }

// The path of the library that holds a symbol.
static inline const char *sk_library_path(const void *symbol, const char *if_unknown) {
    Dl_info loaded;
    return dladdr(symbol, &loaded) ? loaded.dli_fname : if_unknown;
}
