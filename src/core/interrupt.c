// Asks the caller now and then, on its own thread, and tells the other threads.
#include "core/interrupt.h"

#include "core/status.h"
#include "os/clock.h"

double sk_interrupt_seconds = 0.03;

static _Thread_local sk_watch *current;

void sk_watch_begin(sk_watch *watch, const skerry_execution *execution) {
    *watch = (sk_watch){execution, current, sk_this_thread()};
    current = execution->interrupted ? watch : NULL;
}

static skerry_status status_of(const sk_watch *watch, skerry_status otherwise) {
    return watch->interrupted ? sk_fail(SKERRY_ERROR_INTERRUPTED, "the call was interrupted")
                              : otherwise;
}

skerry_status sk_watch_end(sk_watch *watch, skerry_status status) {
    current = watch->outer;
    return status_of(watch, status);
}

sk_watch *sk_current_watch(void) { return current; }

void sk_adopt_watch(sk_watch *watch) { current = watch; }

// The first check only starts the clock, so a short call asks nothing.
static void ask_when_due(sk_watch *watch) {
    const double now = sk_seconds();
    if (now < watch->next_question) return;
    if (watch->next_question)
        watch->interrupted = watch->execution->interrupted(watch->execution->interrupt_data);
    watch->next_question = sk_seconds() + sk_interrupt_seconds;
}

skerry_status sk_check_interrupt(void) {
    sk_watch *watch = current;
    if (!watch) return SKERRY_OK;
    if (!watch->interrupted && sk_is_this_thread(watch->caller)) ask_when_due(watch);
    return status_of(watch, SKERRY_OK);
}
