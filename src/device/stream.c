// Streams, events and peer access.
#include "device/stream.h"

#include "core/status.h"

skerry_status sk_stream_create(CUstream *stream) {
    return SK_DRIVER(cuStreamCreate, stream, SK_CU_STREAM_NON_BLOCKING);
}

void sk_stream_destroy(CUstream stream) {
    if (!stream) return;
    (void)SK_DRIVER_RESULT(cuStreamSynchronize, stream);
    (void)SK_DRIVER_RESULT(cuStreamDestroy_v2, stream);
}

skerry_status sk_event_create(CUevent *event) {
    return SK_DRIVER(cuEventCreate, event, SK_CU_EVENT_DEFAULT);
}

void sk_event_destroy(CUevent event) {
    if (event) (void)SK_DRIVER_RESULT(cuEventDestroy_v2, event);
}

skerry_status sk_event_record(const sk_queue *queue, CUevent event) {
    return SK_DRIVER(cuEventRecord, event, queue->stream);
}

skerry_status sk_event_await(const sk_queue *queue, CUevent event) {
    return SK_DRIVER(cuStreamWaitEvent, queue->stream, event, 0);
}

skerry_status sk_event_seconds(CUevent first, CUevent second, double *seconds) {
    float milliseconds = 0;
    SK_TRY(SK_DRIVER(cuEventElapsedTime, &milliseconds, first, second));
    *seconds = milliseconds * 1e-3;
    return SKERRY_OK;
}

skerry_status sk_peer_grant(int peer, CUcontext *granted) {
    CUcontext context = *granted = NULL;
    SK_TRY(sk_primary_context(peer, &context));
    const CUresult result = SK_DRIVER_RESULT(cuCtxEnablePeerAccess, context, 0);
    if (result == SK_CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) return SKERRY_OK;
    if (result == SK_CUDA_SUCCESS) *granted = context;
    return sk_driver_status(result, "cuCtxEnablePeerAccess");
}

void sk_peer_revoke(CUcontext granted) {
    if (granted) (void)SK_DRIVER_RESULT(cuCtxDisablePeerAccess, granted);
}
