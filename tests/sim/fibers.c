// The fiber scheduler. SKERRY_SIM_SEED changes the order in which threads run.
#include "fibers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
    LANES = 32,
    MAX_FIBERS = SIM_RESIDENT_BLOCKS * SIM_MAX_BLOCK_THREADS,
    STACK_BYTES = 128 * 1024 + 4096 + 192 // uneven, so that stack tops spread over the cache sets
};

typedef struct fiber {
    void *resume[5]; // for __builtin_setjmp, which unlike swapcontext makes no system call
    bool created;
    sim_position position;
    struct block *block;
    struct fiber *next_waiting;
} fiber;

// A barrier's results alternate between two slots, because a fast thread may arrive for the next
// round before a slow one has read the last.
typedef struct {
    fiber *waiting;
    uint32_t arrived, round;
    uint32_t values[2][LANES];
} barrier;

typedef struct block {
    uint32_t running;
    void *shared;
    barrier all, warps[SIM_MAX_BLOCK_THREADS / LANES];
} block;

sim_position sim_here;

static struct {
    sim_kernel *kernel;
    const void *argument;
    uint32_t blocks, threads, started, unfinished, first_block;
    size_t shared_bytes;
    barrier grid;
} launch;

static block resident[SIM_RESIDENT_BLOCKS];
static fiber fibers[MAX_FIBERS], scheduler, *current, *ready[MAX_FIBERS];
static uint32_t ready_count;
static uint64_t random_state;

static uint32_t random_below(uint32_t limit) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((random_state >> 32) * limit >> 32);
}

// Sanitizers must not see the switches: they would take them for a longjmp within one stack.
#define UNSANITIZED __attribute__((noinline, no_sanitize("address", "undefined")))

static void run_threads(void);

UNSANITIZED static void resume(fiber *next) {
    if (next->created) __builtin_longjmp(next->resume, 1);
    static ucontext_t start;
    next->created = true;
    getcontext(&start);
    start.uc_stack.ss_size = STACK_BYTES;
    start.uc_stack.ss_sp = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    makecontext(&start, run_threads, 0);
    setcontext(&start);
}

// Hands the processor to a random ready fiber, or back to sim_run_kernel if there is none.
UNSANITIZED static void suspend(void) {
    fiber *self = current;
    current = &scheduler;
    if (ready_count) {
        const uint32_t pick = random_below(ready_count);
        current = ready[pick];
        ready[pick] = ready[--ready_count];
    }
    sim_here = current->position;
    if (!__builtin_setjmp(self->resume)) resume(current);
}

static void release(barrier *gate) {
    for (fiber *waiter = gate->waiting; waiter; waiter = waiter->next_waiting)
        ready[ready_count++] = waiter;
    gate->waiting = NULL;
    gate->arrived = 0;
    gate->round++;
}

static void wait_at(barrier *gate, uint32_t expected) {
    current->next_waiting = gate->waiting;
    gate->waiting = current;
    if (++gate->arrived == expected) release(gate);
    suspend();
}

// Blocks start in order from a random one, so that no kernel can rely on their order.
static void start_block(block *slot) {
    free(slot->shared);
    *slot = (block){.running = launch.threads};
    slot->shared = malloc(launch.shared_bytes + !launch.shared_bytes);
    memset(slot->shared, 0xa5, launch.shared_bytes);
    const uint32_t index = (launch.first_block + launch.started++) % launch.blocks;
    for (uint32_t thread = 0; thread < launch.threads; thread++) {
        fiber *next = &fibers[(slot - resident) * SIM_MAX_BLOCK_THREADS + thread];
        next->position = (sim_position){thread, index, launch.blocks, slot->shared};
        next->block = slot;
        ready[ready_count++] = next;
    }
}

// A fiber is created once, and then runs one thread of every block that its slot takes.
static void run_threads(void) {
    for (;;) {
        launch.kernel(launch.argument);
        block *slot = current->block;
        if (--slot->running == 0) {
            launch.unfinished--;
            if (launch.started < launch.blocks) start_block(slot);
        }
        suspend();
    }
}

bool sim_run_kernel(sim_kernel *kernel, const void *argument, uint32_t blocks, uint32_t threads,
                    size_t shared_bytes) {
    if (!scheduler.created) {
        const char *seed = getenv("SKERRY_SIM_SEED");
        random_state = seed ? strtoull(seed, NULL, 10) : 1;
        scheduler.created = true;
    }
    memset(&launch, 0, sizeof launch);
    launch.kernel = kernel;
    launch.argument = argument;
    launch.blocks = launch.unfinished = blocks;
    launch.threads = threads;
    launch.shared_bytes = shared_bytes;
    launch.first_block = random_below(blocks);
    for (uint32_t slot = 0; slot < SIM_RESIDENT_BLOCKS && slot < blocks; slot++)
        start_block(&resident[slot]);
    current = &scheduler;
    suspend();
    if (!launch.unfinished) return true;
    memset(fibers, 0, sizeof fibers); // abandons the stuck ones
    return false;
}

void sim_yield(void) {
    ready[ready_count++] = current;
    suspend();
}

const uint32_t *sim_warp_exchange(uint32_t value) {
    barrier *warp = &current->block->warps[sim_here.thread / LANES];
    uint32_t *values = warp->values[warp->round % 2];
    values[sim_here.thread % LANES] = value;
    wait_at(warp, LANES);
    return values;
}

bool sim_block_barrier(bool condition) {
    barrier *all = &current->block->all;
    uint32_t *any = all->values[all->round % 2];
    *any = (all->arrived && *any) || condition;
    wait_at(all, launch.threads);
    return *any;
}

void sim_grid_barrier(void) { wait_at(&launch.grid, launch.blocks * launch.threads); }
