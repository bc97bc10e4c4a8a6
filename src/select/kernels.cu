// The entry points of the steps that take every pixel by itself.
#include "device/grid.cuh"
#include "select/spans.h"

SK_INLINE sk_span_of_line own_part(const sk_image_batch *batch, uint64_t thread) {
    sk_span_of_line span = sk_span_at(batch, thread / WARP_LANES, SK_WARP_SPAN);
    span.first += lane_index();
    span.step = WARP_LANES;
    return span;
}

#define FOR_SPANS(step)                                                                            \
    FOR_GRID(thread, sk_span_count(&job->painted.batch, SK_WARP_SPAN) * WARP_LANES)                \
    step(job, own_part(&job->painted.batch, thread))

SK_SPAN_STEPS(SK_ENTRY)
