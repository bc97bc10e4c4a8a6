// A pool of worker threads that starts on first need and survives fork.
#pragma once

#include <stddef.h>

enum { SK_MAX_THREADS = 1024 };

typedef struct sk_pool sk_pool;

// `worker` is below the run's thread count, and no two tasks that run at once share it.
typedef void sk_task(void *argument, size_t index, int worker);

// Runs task(argument, 0..count-1) on up to `threads` threads, the caller's among them, and returns
// when all are done. `*pool` starts as NULL. Threads that cannot be started are done without.
void sk_pool_run(sk_pool **pool, int threads, size_t count, sk_task *task, void *argument);

void sk_pool_destroy(sk_pool *pool);
