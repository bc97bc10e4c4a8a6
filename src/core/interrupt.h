// Ending a long call early, when the caller's `interrupted` function says so.
//
// Any thread that works for the call may ask whether to stop. Work that is cut short leaves its
// results undefined, so nothing may read them without a check in between.
#pragma once

#include "os/threads.h"
#include "skerry.h"

#include <stdatomic.h>

// The time between questions to the caller. Tests lower it.
extern double sk_interrupt_seconds;

typedef struct sk_watch {
    const skerry_execution *execution;
    struct sk_watch *outer;
    sk_thread caller;
    double next_question;
    atomic_bool interrupted;
} sk_watch;

// These enclose a public call. The second passes `status` on, unless the call was interrupted.
void sk_watch_begin(sk_watch *watch, const skerry_execution *execution);
skerry_status sk_watch_end(sk_watch *watch, skerry_status status);

// The watch of the call that this thread works for, or NULL. The pool hands it to its workers.
sk_watch *sk_current_watch(void);
void sk_adopt_watch(sk_watch *watch);

// Once it fails, it does so on every thread until the call ends. It may read the clock.
skerry_status sk_check_interrupt(void);

// For a loop of short turns, of which few should check.
static inline skerry_status sk_check_interrupt_at(uint64_t turn) {
    return (turn + 1) % (1 << 14) == 0 ? sk_check_interrupt() : SKERRY_OK;
}
