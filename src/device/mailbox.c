// The mailbox.
#include "device/mailbox.h"

#include "core/basics.h"
#include "core/status.h"
#include "device/state.h"
#include "device/stream.h"

enum { LEAST_BYTES = 1 << 16 }; // pinning is slow, so it should rarely have to grow

skerry_status sk_mailbox_open(const sk_queue *queue, size_t bytes, void **data) {
    sk_gpu_state *state;
    SK_TRY(sk_state_of(queue, &state));
    if (!state->posted) SK_TRY(sk_event_create(&state->posted));
    if (!state->mailbox.data || state->mailbox.size < bytes) {
        sk_buffer_release(&state->mailbox);
        SK_TRY(sk_buffer_allocate(&state->mailbox, SK_BUFFER_PINNED, queue->gpu,
                                  SK_MAX(2 * bytes, LEAST_BYTES), NULL));
    }
    *data = state->mailbox.data;
    return SKERRY_OK;
}

skerry_status sk_mailbox_post(const sk_queue *queue) {
    sk_gpu_state *state;
    SK_TRY(sk_state_of(queue, &state));
    return sk_event_record(queue, state->posted);
}

skerry_status sk_mailbox_collect(const sk_queue *queue) {
    sk_gpu_state *state;
    SK_TRY(sk_state_of(queue, &state));
    return SK_DRIVER(cuEventSynchronize, state->posted);
}
