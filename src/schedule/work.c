// The memory that a bundle borrows from its lane.
#include "schedule/work.h"

#include "core/status.h"
#include "device/pinned.h"

skerry_status sk_bundle_results(sk_bundle *bundle, size_t bytes, void **data) {
    SK_TRY(sk_pinned_borrow(&bundle->results, bundle->queue->gpu, bytes, NULL));
    *data = bundle->results.data;
    return SKERRY_OK;
}

skerry_status sk_bundle_zeroed(sk_bundle *bundle, size_t bytes, void **data) {
    sk_buffer *zeroed = &bundle->zeroed;
    skerry_status status = SKERRY_OK;
    if (!sk_buffer_holds(zeroed, bytes)) {
        sk_buffer_release(zeroed);
        status = sk_buffer_allocate(zeroed, SK_BUFFER_DEVICE, bundle->queue->gpu, bytes, NULL);
        if (!status) status = sk_queue_fill(bundle->queue, zeroed->data, 0, bytes);
        if (status) sk_buffer_release(zeroed); // or a later bundle would take it for zero
    }
    *data = zeroed->data;
    return status;
}
