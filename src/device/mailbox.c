// The mailbox.
#include "device/mailbox.h"

#include "core/status.h"
#include "device/pinned.h"
#include "device/state.h"
#include "device/stream.h"

skerry_status sk_mailbox_open(const sk_queue *queue, size_t bytes, void **data) {
    SK_TRY(sk_attach_devices(queue->context));
    sk_gpu_state *state = sk_state_of(queue);
    if (!state->posted) SK_TRY(sk_event_create(&state->posted));
    SK_TRY(sk_pinned_borrow(&state->mailbox, queue->gpu, bytes, NULL));
    *data = state->mailbox.data;
    return SKERRY_OK;
}

skerry_status sk_mailbox_post(const sk_queue *queue) {
    return sk_event_record(queue, sk_state_of(queue)->posted);
}

skerry_status sk_mailbox_collect(const sk_queue *queue) {
    return SK_DRIVER(cuEventSynchronize, sk_state_of(queue)->posted);
}

skerry_status sk_mailbox_close(const sk_queue *queue, skerry_status status) {
    if (status) (void)SK_DRIVER_RESULT(cuStreamSynchronize, queue->stream);
    sk_pinned_return(&sk_state_of(queue)->mailbox);
    return status;
}
