// The memory that a batch borrows from its lane.
#include "schedule/work.h"

#include "core/status.h"
#include "device/pinned.h"

skerry_status sk_batch_results(sk_batch *batch, size_t bytes, void **data) {
    SK_TRY(sk_pinned_borrow(&batch->results, batch->queue->gpu, bytes, NULL));
    *data = batch->results.data;
    return SKERRY_OK;
}

skerry_status sk_batch_zeroed(sk_batch *batch, size_t bytes, void **data) {
    sk_buffer *zeroed = &batch->zeroed;
    skerry_status status = SKERRY_OK;
    if (!sk_buffer_holds(zeroed, bytes)) {
        sk_buffer_release(zeroed);
        status = sk_buffer_allocate(zeroed, SK_BUFFER_DEVICE, batch->queue->gpu, bytes, NULL);
        if (!status) status = sk_queue_fill(batch->queue, zeroed->data, 0, bytes);
        if (status) sk_buffer_release(zeroed); // or a later batch would take it for zero
    }
    *data = zeroed->data;
    return status;
}
