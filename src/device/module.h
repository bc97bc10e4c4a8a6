// Modules that are compiled for both widths of index. One list of a module's kernels defines their
// entry points, and a typed function that launches each. Its rows are
//
//     X(name, argument, blocks, shared bytes, body)
//
// `blocks` is how many should fit on a multiprocessor. The shared bytes may use `wide`, and the
// body gets a pointer to its argument as `job`.
#pragma once

#include "core/index.h"

// Wide indices take twice the shared memory, so their blocks have half the threads.
#define SK_BLOCK_THREADS(wide) ((wide) ? 128 : 256)

#ifdef SK_KERNEL_CODE

#define SK_NAMED_ENTRY(name, argument, blocks, body)                                               \
    SK_KERNEL(name, argument, THREADS, blocks, let_next_kernel_start();                            \
              wait_for_previous_kernel(); body)
#define SK_ENTRY(name, argument, blocks, shared_bytes, body)                                       \
    SK_NAMED_ENTRY(SK_SIZED(skerry_##name), argument, blocks, body)

#else

#include "device/launch.h"

typedef struct {
    const sk_queue *queue;
    bool wide;
} sk_launcher;

static inline size_t sk_id_size(bool wide) { return wide ? sizeof(uint64_t) : sizeof(uint32_t); }

// For kernels that loop over `count` items with the whole grid.
static inline uint64_t sk_blocks_for(sk_launcher on, uint64_t count) {
    enum { ENOUGH_BLOCKS = 4096 };
    return SK_MIN(count / SK_BLOCK_THREADS(on.wide) + 1, ENOUGH_BLOCKS);
}

#define SK_JOIN(a, b) a##b
#define SK_WIDE_NAME(name) SK_JOIN(name, _wide)

// Defines NAME_kernel and launch_NAME, for the module that the macro SK_MODULE names.
#define SK_LAUNCHER(name, argument, blocks, shared_bytes, body)                                    \
    static inline sk_kernel *name##_kernel(bool is_wide) {                                         \
        extern sk_module SK_MODULE, SK_WIDE_NAME(SK_MODULE);                                       \
        if (is_wide) {                                                                             \
            enum { wide = 1 };                                                                     \
            static sk_kernel kernel = {&SK_WIDE_NAME(SK_MODULE), "skerry_" #name "_wide",          \
                                       SK_BLOCK_THREADS(wide), shared_bytes};                      \
            return &kernel;                                                                        \
        }                                                                                          \
        enum { wide = 0 };                                                                         \
        static sk_kernel kernel = {&SK_MODULE, "skerry_" #name, SK_BLOCK_THREADS(wide),            \
                                   shared_bytes};                                                  \
        return &kernel;                                                                            \
    }                                                                                              \
    __attribute__((unused)) static skerry_status launch_##name(sk_launcher on, uint64_t count,     \
                                                               const argument *job) {              \
        return sk_launch(on.queue, name##_kernel(on.wide), SK_LAUNCH_EARLY, (unsigned)count, job); \
    }

#endif
