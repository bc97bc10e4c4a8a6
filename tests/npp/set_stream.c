// A program, or a plug-in, that labels on NPP's current stream. It prints the status of a call on a
// good stream, and then on one of another GPU, which shows that the stream was used.
#include "npp_functions.h"

#include <stdio.h>

// These come from the simulated driver and from NPP.
unsigned cuDevicePrimaryCtxRetain(void **context, int gpu);
unsigned cuCtxSetCurrent(void *context);
unsigned cuStreamCreate(void **stream, unsigned flags);
NppStatus nppSetStream(void *stream);

int main(void) {
    uint32_t *words;
    if (skerry_memory_allocate(SKERRY_CUDA(0), 2 * sizeof *words, (void **)&words)) return 1;
    for (int gpu = 0; gpu < 2; gpu++) {
        void *context, *stream;
        if (cuDevicePrimaryCtxRetain(&context, gpu) || cuCtxSetCurrent(context) ||
            cuStreamCreate(&stream, 1) || nppSetStream(stream))
            return 1;
        printf("%d\n", nppiLabelMarkersUF_16u32u_C1R(words, 2, words + 1, 4, (NppiSize){1, 1},
                                                     nppiNormInf, words));
    }
    return fflush(stdout);
}
