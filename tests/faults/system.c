// The functions that the linker's --wrap puts in front of the C library's.
#include "system.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name of a function
#define DECLARE(name) __typeof__(name) __real_##name, __wrap_##name
// NOLINTEND(bugprone-macro-parentheses)
DECLARE(malloc);
DECLARE(calloc);
DECLARE(realloc);
DECLARE(posix_memalign);
DECLARE(free);
DECLARE(pthread_create);
DECLARE(pthread_setspecific);

static struct {
    atomic_long made, failing; // the number of the first request to fail, or 0
    atomic_bool lasting;
} plans[RESOURCES];

static atomic_long blocks, threads;

bool fail_request(resource kind, long requests, bool lasting) {
    const bool pending = plans[kind].made < plans[kind].failing;
    plans[kind].failing = requests;
    plans[kind].lasting = lasting;
    plans[kind].made = 0;
    return pending;
}

long live_heap_blocks(void) { return blocks; }
long live_threads(void) { return threads; }

static bool refuses(resource kind) {
    if (!plans[kind].failing) return false;
    const long late = ++plans[kind].made - plans[kind].failing;
    return late == 0 || (late > 0 && plans[kind].lasting);
}

static void *counted(void *block) {
    blocks += block != NULL;
    return block;
}

void *__wrap_malloc(size_t size) { return refuses(HEAP) ? NULL : counted(__real_malloc(size)); }

void *__wrap_calloc(size_t count, size_t size) {
    return refuses(HEAP) ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size) {
    if (!block) return __wrap_malloc(size);
    return refuses(HEAP) ? NULL : __real_realloc(block, size);
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t size) {
    const int error = refuses(HEAP) ? ENOMEM : __real_posix_memalign(block, alignment, size);
    blocks += !error;
    return error;
}

void __wrap_free(void *block) {
    blocks -= block != NULL;
    __real_free(block);
}

// It allocates in a process that has many keys.
int __wrap_pthread_setspecific(pthread_key_t key, const void *value) {
    return refuses(HEAP) ? ENOMEM : __real_pthread_setspecific(key, value);
}

typedef struct {
    void *(*function)(void *), *argument;
} thread_start;

static void *run_counted(void *start) {
    const thread_start own = *(thread_start *)start;
    __real_free(start);
    void *result = own.function(own.argument);
    threads--;
    return result;
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*function)(void *), void *argument) {
    thread_start *start = refuses(THREADS) ? NULL : __real_malloc(sizeof *start);
    if (!start) return EAGAIN;
    *start = (thread_start){function, argument};
    const int error = __real_pthread_create(thread, attributes, run_counted, start);
    if (error) __real_free(start);
    threads += !error;
    return error;
}
