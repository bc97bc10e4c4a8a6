// Creating and destroying contexts.
#include "core/context.h"

#include "core/basics.h"
#include "core/scratch.h"
#include "core/status.h"

#include <stdatomic.h>
#include <stdlib.h>

static atomic_size_t contexts; // the last one takes the kept scratch with it

skerry_status skerry_context_create(skerry_context **context) {
    if (!context) SK_REFUSE("context is a null pointer");
    *context = NULL;
    sk_isa isa;
    SK_TRY(sk_choose_isa(&isa));
    *context = sk_allocate(1, sizeof **context);
    if (!*context) return SKERRY_ERROR_MEMORY;
    (*context)->isa = isa;
    contexts++;
    return SKERRY_OK;
}

void skerry_context_destroy(skerry_context *context) {
    if (!context) return;
    if (context->lanes) context->release_lanes(context->lanes);
    if (context->devices) context->release_devices(context->devices);
    sk_pool_destroy(context->pool);
    for (int i = 0; i < SK_SCRATCHES; i++) sk_scratch_release(&context->scratch[i]);
    free(context);
    if (!--contexts) sk_release_kept_scratch();
}

const char *skerry_context_isa(const skerry_context *context) {
    return context ? sk_isa_name(context->isa) : NULL;
}

skerry_status sk_check_call(const skerry_context *context, const skerry_execution *execution) {
    if (!context) SK_REFUSE("context is a null pointer");
    if (execution->threads < 0)
        SK_REFUSE("threads is %d; it cannot be negative", execution->threads);
    return sk_check_reserved(execution->reserved, sizeof execution->reserved);
}

int sk_thread_count(skerry_context *context, const skerry_execution *execution) {
    if (!execution->threads && !context->cores) context->cores = skerry_default_threads();
    const int threads = execution->threads ? execution->threads : context->cores;
    return SK_MIN(threads, SK_MAX_THREADS);
}
