// The thread pool.
#include "core/pool.h"

#include "core/basics.h"
#include "core/cpu.h"
#include "core/interrupt.h"
#include "core/memory.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

// Waking a sleeping thread takes tens of microseconds, and one call makes several runs in quick
// succession. So threads poll for this long before they sleep.
#define POLL_SECONDS 50e-6

struct sk_pool {
    pid_t process; // a forked child inherits this memory, but none of the threads
    pthread_mutex_t lock;
    pthread_cond_t work_posted, work_done;
    pthread_t threads[SK_MAX_THREADS];
    int started;
    bool stopping;

    // The current run. Written under the lock; the atomics are also polled without it.
    sk_task *task;
    void *argument;
    size_t count;
    sk_watch *watch;
    atomic_size_t next;
    atomic_int seats; // how many more workers may join
    atomic_int busy;  // how many have joined and not finished
};

static void poll_until(const atomic_int *value, bool nonzero) {
    const double deadline = sk_seconds() + POLL_SECONDS;
    while ((atomic_load(value) != 0) != nonzero && sk_seconds() < deadline) continue;
}

static void drain(sk_pool *pool, int worker) {
    for (size_t index; (index = atomic_fetch_add(&pool->next, 1)) < pool->count;)
        pool->task(pool->argument, index, worker);
}

static void *work(void *argument) {
    sk_pool *pool = argument;
    for (;;) {
        poll_until(&pool->seats, true);
        pthread_mutex_lock(&pool->lock);
        while (!pool->seats && !pool->stopping) pthread_cond_wait(&pool->work_posted, &pool->lock);
        if (pool->stopping) break;
        const int worker = pool->seats--;
        pool->busy++;
        pthread_mutex_unlock(&pool->lock);

        sk_adopt_watch(pool->watch);
        drain(pool, worker);

        pthread_mutex_lock(&pool->lock);
        pool->seats = 0; // no task is left to claim
        if (--pool->busy == 0) pthread_cond_signal(&pool->work_done);
        pthread_mutex_unlock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static sk_pool *create(void) {
    sk_pool *pool = sk_allocate(1, sizeof *pool);
    if (!pool) return NULL;
    pool->process = getpid();
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_posted, NULL);
    pthread_cond_init(&pool->work_done, NULL);
    return pool;
}

// Workers block signals, so that the program's handlers run on its own threads. Faults are the
// exception: one that is blocked would kill the process without its handler.
static void start_workers(sk_pool *pool, int wanted) {
    sigset_t all, previous;
    static const int faults[] = {SIGBUS, SIGSEGV, SIGFPE, SIGILL};
    sigfillset(&all);
    for (size_t i = 0; i < SK_COUNT_OF(faults); i++) sigdelset(&all, faults[i]);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    while (pool->started < wanted &&
           !pthread_create(&pool->threads[pool->started], NULL, work, pool))
        pool->started++;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

// Only the calling thread can ask whether the workers should stop, so it wakes now and then.
static void wait_for_workers(sk_pool *pool) {
    struct timespec soon;
    timespec_get(&soon, TIME_UTC);
    const long nanoseconds = soon.tv_nsec + (long)(sk_interrupt_seconds * 1e9);
    soon = (struct timespec){soon.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    pthread_cond_timedwait(&pool->work_done, &pool->lock, &soon);
    pthread_mutex_unlock(&pool->lock);
    (void)sk_check_interrupt();
    pthread_mutex_lock(&pool->lock);
}

static void run_together(sk_pool *pool, int workers, size_t count, sk_task *task, void *argument) {
    if (pool->started < workers) start_workers(pool, workers);
    pthread_mutex_lock(&pool->lock);
    pool->task = task;
    pool->argument = argument;
    pool->count = count;
    pool->watch = sk_current_watch();
    pool->next = 0;
    pool->seats = workers;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->work_posted);

    drain(pool, 0);

    poll_until(&pool->busy, false);
    pthread_mutex_lock(&pool->lock);
    pool->seats = 0;
    while (pool->busy) wait_for_workers(pool);
    pthread_mutex_unlock(&pool->lock);
}

void sk_pool_run(sk_pool **pool, int threads, size_t count, sk_task *task, void *argument) {
    const int used = (int)SK_MIN((size_t)SK_MIN(threads, SK_MAX_THREADS), count);
    if (used > 1 && (!*pool || (*pool)->process != getpid())) {
        free(*pool);
        *pool = create();
    }
    if (used > 1 && *pool)
        run_together(*pool, used - 1, count, task, argument);
    else
        for (size_t index = 0; index < count; index++) task(argument, index, 0);
}

void sk_pool_destroy(sk_pool *pool) {
    if (pool && pool->process == getpid()) {
        pthread_mutex_lock(&pool->lock);
        pool->stopping = true;
        pthread_cond_broadcast(&pool->work_posted);
        pthread_mutex_unlock(&pool->lock);
        for (int i = 0; i < pool->started; i++) pthread_join(pool->threads[i], NULL);
        pthread_mutex_destroy(&pool->lock);
        pthread_cond_destroy(&pool->work_posted);
        pthread_cond_destroy(&pool->work_done);
    }
    free(pool);
}
