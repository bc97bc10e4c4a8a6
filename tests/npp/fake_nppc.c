// Stands in for the part of NPP that holds its current stream.
#include "npp_types.h"

NppStatus nppSetStream(void *stream);
NppStatus nppGetStreamContext(NppStreamContext *where);

static void *current;

NppStatus nppSetStream(void *stream) {
    current = stream;
    return NPP_SUCCESS;
}

NppStatus nppGetStreamContext(NppStreamContext *where) {
    *where = (NppStreamContext){current};
    return NPP_SUCCESS;
}
