// Counts what the program's own code asks of the system, and makes it fail on request. What the C
// library and the driver allocate for themselves is not seen.
#pragma once

#include <stdbool.h>

typedef enum { HEAP, THREADS, RESOURCES } resource;

// Makes the request that is `requests` from now (1 is the next) fail, and if `lasting` all later
// ones too. 0 cancels. Returns whether the previous failure was still to come.
bool fail_request(resource kind, long requests, bool lasting);

long live_heap_blocks(void);
long live_threads(void); // those whose function has not returned
