// Starting threads, and waiting with a time limit.
#include "os/threads.h"

#include <signal.h>
#include <time.h>

// Signals are blocked so that the program's handlers run on its own threads. Faults are the
// exception: one that is blocked would kill the process without its handler.
int sk_start_threads(sk_thread *threads, int count, void *(*work)(void *), void *argument) {
    sigset_t all, previous;
    static const int faults[] = {SIGBUS, SIGSEGV, SIGFPE, SIGILL};
    sigfillset(&all);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&all, faults[i]);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int started = 0;
    while (started < count && !pthread_create(&threads[started], NULL, work, argument)) started++;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return started;
}

void sk_wait_at_most(sk_condition *on, sk_mutex *held, double seconds) {
    struct timespec soon;
    timespec_get(&soon, TIME_UTC);
    const long nanoseconds = soon.tv_nsec + (long)(seconds * 1e9);
    soon = (struct timespec){soon.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    pthread_cond_timedwait(on, held, &soon);
}
