// What tests can ask of the simulated driver. They find these functions with dlsym.
// machine.h says how the variable SKERRY_SIM describes the machine that it presents.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(default)

// Makes the driver call that is `calls` calls from now (1 is the next) return `result`. 0 cancels.
// Returns whether the previous failure was still to come. Calls that only release never fail.
// A lack of memory counts only the calls that create or launch something.
bool skerry_sim_fail_call(long calls, unsigned result);

// Makes cuStreamIsCapturing report a graph capture on every stream.
void skerry_sim_set_capturing(bool capturing);

// Another library captures a graph between these two, in the global mode, on a stream of its own.
// The second returns whether the capture is still sound. It is broken by a wait for a whole
// context, by allocating, freeing or waiting unless the thread's mode is relaxed and, if that
// stream is `blocking`, by any use of the legacy default stream.
void skerry_sim_begin_capture(bool blocking);
bool skerry_sim_end_capture(void);

// Managed memory, for tests alone: the library never allocates any. cuMemFree_v2 releases it.
unsigned cuMemAllocManaged(unsigned long long *address, size_t size, unsigned flags);

size_t skerry_sim_live_allocations(void);
size_t skerry_sim_pinned_bytes(void);
size_t skerry_sim_live_handles(void); // streams, events and pools
size_t skerry_sim_peer_grants(void);
size_t skerry_sim_launches(void);
size_t skerry_sim_refused_launches(void); // cooperative ones that were too large
size_t skerry_sim_waits(void);

#pragma GCC visibility pop
