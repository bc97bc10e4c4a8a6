// The thread pool.
#include "core/pool.h"

#include "core/basics.h"
#include "core/interrupt.h"
#include "core/memory.h"
#include "os/clock.h"

#include <stdatomic.h>
#include <stdlib.h>

// Waking a sleeping thread takes tens of microseconds, and one call makes several runs in quick
// succession. So threads poll for this long before they sleep.
#define POLL_SECONDS 50e-6

struct sk_pool {
    long process; // a forked child inherits this memory, but none of the threads
    sk_mutex lock;
    sk_condition work_posted, work_done;
    sk_thread threads[SK_MAX_THREADS];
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
        sk_lock(&pool->lock);
        while (!pool->seats && !pool->stopping) sk_wait(&pool->work_posted, &pool->lock);
        if (pool->stopping) break;
        const int worker = pool->seats--;
        pool->busy++;
        sk_unlock(&pool->lock);

        sk_adopt_watch(pool->watch);
        drain(pool, worker);

        sk_lock(&pool->lock);
        pool->seats = 0; // no task is left to claim
        if (--pool->busy == 0) sk_wake_one(&pool->work_done);
        sk_unlock(&pool->lock);
    }
    sk_unlock(&pool->lock);
    return NULL;
}

// Only the calling thread can ask whether the workers should stop, so it wakes now and then.
static void wait_for_workers(sk_pool *pool) {
    sk_wait_at_most(&pool->work_done, &pool->lock, sk_interrupt_seconds);
    sk_unlock(&pool->lock);
    (void)sk_check_interrupt();
    sk_lock(&pool->lock);
}

static void run_together(sk_pool *pool, int workers, size_t count, sk_task *task, void *argument) {
    if (pool->started < workers)
        pool->started +=
            sk_start_threads(pool->threads + pool->started, workers - pool->started, work, pool);
    sk_lock(&pool->lock);
    pool->task = task;
    pool->argument = argument;
    pool->count = count;
    pool->watch = sk_current_watch();
    pool->next = 0;
    pool->seats = workers;
    sk_unlock(&pool->lock);
    sk_wake_all(&pool->work_posted);

    drain(pool, 0);

    poll_until(&pool->busy, false);
    sk_lock(&pool->lock);
    pool->seats = 0;
    while (pool->busy) wait_for_workers(pool);
    sk_unlock(&pool->lock);
}

void sk_pool_run(sk_pool **pool, int threads, size_t count, sk_task *task, void *argument) {
    const int used = (int)SK_MIN((size_t)SK_MIN(threads, SK_MAX_THREADS), count);
    if (used > 1 && (!*pool || (*pool)->process != sk_process_id())) {
        free(*pool);
        *pool = sk_allocate(1, sizeof **pool);
        if (*pool)
            **pool =
                (sk_pool){sk_process_id(), SK_MUTEX_INIT, SK_CONDITION_INIT, SK_CONDITION_INIT};
    }
    if (used > 1 && *pool)
        run_together(*pool, used - 1, count, task, argument);
    else
        for (size_t index = 0; index < count; index++) task(argument, index, 0);
}

void sk_pool_destroy(sk_pool *pool) {
    if (pool && pool->process == sk_process_id()) {
        sk_lock(&pool->lock);
        pool->stopping = true;
        sk_wake_all(&pool->work_posted);
        sk_unlock(&pool->lock);
        for (int i = 0; i < pool->started; i++) sk_join_thread(pool->threads[i]);
        sk_mutex_destroy(&pool->lock);
        sk_condition_destroy(&pool->work_posted);
        sk_condition_destroy(&pool->work_done);
    }
    free(pool);
}
