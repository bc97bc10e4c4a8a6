// Threads, locks, forks and affinity.
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <unistd.h>

typedef pthread_t sk_thread;

// Returns how many have started. They take no signals but their own faults.
int sk_start_threads(sk_thread *threads, int count, void *(*work)(void *), void *argument);
static inline void sk_join_thread(sk_thread thread) { pthread_join(thread, NULL); }
static inline sk_thread sk_this_thread(void) { return pthread_self(); }
static inline bool sk_is_this_thread(sk_thread id) { return pthread_equal(id, pthread_self()); }

typedef pthread_mutex_t sk_mutex;
#define SK_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
static inline void sk_lock(sk_mutex *mutex) { pthread_mutex_lock(mutex); }
static inline void sk_unlock(sk_mutex *mutex) { pthread_mutex_unlock(mutex); }
static inline void sk_mutex_destroy(sk_mutex *mutex) { pthread_mutex_destroy(mutex); }

typedef pthread_cond_t sk_condition;
#define SK_CONDITION_INIT PTHREAD_COND_INITIALIZER
static inline void sk_wait(sk_condition *on, sk_mutex *held) { pthread_cond_wait(on, held); }
void sk_wait_at_most(sk_condition *on, sk_mutex *held, double seconds);
static inline void sk_wake_one(sk_condition *on) { pthread_cond_signal(on); }
static inline void sk_wake_all(sk_condition *on) { pthread_cond_broadcast(on); }
static inline void sk_condition_destroy(sk_condition *on) { pthread_cond_destroy(on); }

typedef pthread_once_t sk_once;
#define SK_ONCE_INIT PTHREAD_ONCE_INIT
static inline void sk_call_once(sk_once *once, void (*call)(void)) { pthread_once(once, call); }

static inline long sk_process_id(void) { return getpid(); }
static inline void sk_on_fork(void (*before)(void), void (*parent)(void), void (*child)(void)) {
    pthread_atfork(before, parent, child);
}

typedef cpu_set_t sk_cpus; // an array of unsigned long, with a bit for each processor

// Of the calling thread.
static inline bool sk_get_affinity(sk_cpus *to) { return !sched_getaffinity(0, sizeof *to, to); }
static inline bool sk_set_affinity(const sk_cpus *to) {
    return !sched_setaffinity(0, sizeof *to, to);
}
