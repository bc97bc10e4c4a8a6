// Simulated graph capture. Nothing is recorded: it only tracks what would break a real capture.
#include "state.h"

#include <stdint.h>

enum { CAPTURE_STATUS_ACTIVE = 1 };

static _Atomic bool every_stream_captures, other_captures, other_blocks, broken;
static _Thread_local CUstreamCaptureMode mode;

void skerry_sim_set_capturing(bool capturing) { every_stream_captures = capturing; }

void skerry_sim_begin_capture(bool blocking) {
    broken = false;
    other_blocks = blocking;
    other_captures = true;
}

bool skerry_sim_end_capture(void) {
    other_captures = other_blocks = false;
    return !broken;
}

CUresult sim_break_capture(void) {
    if (!other_captures) return SK_CUDA_SUCCESS;
    broken = true;
    return SK_CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

CUresult sim_unsafe_call(void) {
    return mode == SK_CU_STREAM_CAPTURE_MODE_RELAXED ? SK_CUDA_SUCCESS : sim_break_capture();
}

static bool is_blocked(CUstream stream) { return other_blocks && (uintptr_t)stream <= 1; }

CUresult sim_use_stream(CUstream stream) {
    if (!is_blocked(stream)) return SK_CUDA_SUCCESS;
    broken = true;
    return SK_CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *state) {
    if (is_blocked(stream)) return SK_CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    ANSWER(state, every_stream_captures ? CAPTURE_STATUS_ACTIVE : 0);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *other) {
    const CUstreamCaptureMode previous = mode;
    mode = *other;
    *other = previous;
    return SK_CUDA_SUCCESS;
}
