// What the commands that schedule work share.
#pragma once

#include "reports/output.h"

typedef struct {
    skerry_schedule_options options;
    const char *trace;
    uint64_t seed;
} schedule_settings;

// Reads a whole number from `least` to `most`, and leaves `*end`, if given, just after it.
bool parse_whole(const char *text, uint64_t least, uint64_t most, uint64_t *number,
                 const char **end);

// For a command whose settings start with its schedule_settings.
extern const option_row schedule_options[];
extern const value_kind seed_value;

// Element `index` of the sequence that `seed` names: any 64 bits.
uint64_t random_bits(uint64_t seed, uint64_t index);

// Prints each device's share of the bytes, and its rate.
void print_shares(const skerry_timeline *timeline);

// Writes the trace, if one was asked for. It exits if that fails.
void write_trace(const schedule_settings *schedule, const skerry_timeline *timeline);
