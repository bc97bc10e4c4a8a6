// The handles of the labelling kernels.
#include "label/cuda/stages.h"

extern sk_module sk_label_module, sk_label_module_wide;

sk_kernel *sk_find_kernel(kernel_id id, bool is_wide) {
#define NARROW_KERNEL(name, argument, blocks, shared, body)                                        \
    {&sk_label_module, "skerry_" #name, SK_BLOCK_THREADS(wide), shared},
#define WIDE_KERNEL(name, argument, blocks, shared, body)                                          \
    {&sk_label_module_wide, "skerry_" #name "_wide", SK_BLOCK_THREADS(wide), shared},
    if (is_wide) {
        enum { wide = 1 };
        static sk_kernel kernels[] = {SK_GENERAL_KERNELS(WIDE_KERNEL)};
        return &kernels[id];
    }
    enum { wide = 0 };
    static sk_kernel kernels[] = {SK_GENERAL_KERNELS(NARROW_KERNEL)
                                      SK_PLAIN_KERNELS(NARROW_KERNEL)};
    return &kernels[id];
}
