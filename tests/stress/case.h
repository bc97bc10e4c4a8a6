// A seeded call, whose arrays all lie in one arena. The same call can then be made on a copy of the
// arena in any memory, and the copies compared.
#pragma once

#include "skerry.h"

enum { MOST_ARRAYS = 12, MOST_AXES = 4, MOST_IMAGES = 512 };

// Room for the arrays of a case of so many pixels, and for its table.
#define ARENA_BYTES(pixels) ((size_t)(pixels)*256 + (1 << 16))

typedef struct {
    size_t offset; // of the first element
    int64_t strides[MOST_AXES];
} placed_array;

typedef struct {
    int32_t ndim;
    int64_t shape[MOST_AXES];
    placed_array image, output, intensity;
} case_array;

typedef struct {
    uint64_t seed, random;
    enum { LABEL, MEASURE, CLEAN, COMPRESS } action;
    skerry_measure_options options; // their pointers are unset
    int64_t fill_holes;
    skerry_type image_type, output_type, intensity_type; // 0 for no such arrays
    bool in_place;
    size_t count;
    case_array arrays[MOST_ARRAYS];
    int64_t images;

    // The arena holds the arrays, then the counts, and then the table, if any. Its columns of
    // doubles come last.
    size_t counts, table, exact_end, reals, end;
    int64_t rows;
} stress_case;

uint32_t draw_below(stress_case *c, uint32_t limit);

// Also fills the arena, which is in host memory, up to the table.
void draw_case(stress_case *c, uint64_t seed, int64_t most_pixels, char *arena);

// Where a case is run.
typedef struct {
    skerry_context *context;
    skerry_execution execution;
    char *arena;
    skerry_location where;
    int64_t *counts; // if they are not to go to the arena
} site;

// Sets the case's `rows` and the ends of its table. Of a workspace, only what the call asks for is
// used.
skerry_status run_case(stress_case *c, const site *at);
