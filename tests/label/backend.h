// The back end under test, and arrays in its memory. SKERRY_TEST_DEVICE=cuda chooses the GPU.
#pragma once

#include "testing.h"

extern skerry_context *context;
extern skerry_location location;
extern bool simulated;

uint64_t from_environment(const char *name, uint64_t otherwise);

// Returns false, having said why, if the back end is not there.
bool open_backend(void);
void close_backend(void);

// Ends a test program's main: runs `tests` on the back end, or skips.
#define RUN_ON_BACKEND(tests)                                                                      \
    if (!open_backend()) return EXIT_SKIPPED;                                                      \
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);                                \
    close_backend();                                                                               \
    return failures

// A function of the simulated driver, as declared in sim/sim.h.
void *driver_symbol(const char *name);
#define SIM(function) ((__typeof__(function) *)driver_symbol(#function))

// Exactly `bytes`, so that a sanitizer sees any access beyond them.
void *allocate_at(skerry_location where, size_t bytes);
void free_at(skerry_location where, void *data);
void copy_at(skerry_location where, void *to, const void *from, size_t bytes);

enum { MAX_TEST_AXES = 6 };

typedef enum {
    CONTIGUOUS,
    PADDED, // gaps after each row, plane and image
    EVERY_OTHER,
    REVERSED,
    FORTRAN,
    MISALIGNED,
    LAYOUTS
} layout;

// An array with a mirror on the host. It holds pointers into itself, so it is never copied.
typedef struct {
    skerry_array view;
    int64_t shape[MAX_TEST_AXES], strides[MAX_TEST_AXES], elements;
    char *memory, *mirror;
    size_t bytes, offset;
} buffer;

// The content starts as a pattern that is no valid result.
buffer *make_buffer(skerry_location where, skerry_type type, int ndim, const int64_t *shape,
                    layout kind);
void free_buffer(buffer *array);

// Elements of the mirror, by their index in C order.
uint64_t get_bits(const buffer *array, int64_t index);
void set_bits(buffer *array, int64_t index, uint64_t bits);

void upload(const buffer *array);
void download(buffer *array);

// Fails if anything between the elements has changed. This wipes the mirror.
void assert_gaps_untouched(buffer *array);
