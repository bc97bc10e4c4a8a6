// What the commands that schedule work share.
#pragma once

#include "output.h"

#define SCHEDULE_OPTIONS                                                                           \
    {"device", required_argument, NULL, 'd'}, {"threads", required_argument, NULL, 't'},           \
        {"trace", required_argument, NULL, 'T'}, {                                                 \
        "seed", required_argument, NULL, 's'                                                       \
    }

#define SCHEDULE_HELP                                                                              \
    "  --seed S        chooses the random numbers (default: 1)\n"                                  \
    "  --device LIST   auto, cpu, cuda, cuda:1, or a list such as cpu,cuda (default: auto)\n"      \
    "  --threads N     CPU threads (default: all that this process may use)\n"                     \
    "  --trace FILE    write where and when the work ran, as a Chrome trace\n"

typedef struct {
    skerry_schedule_options options;
    const char *trace;
    uint64_t seed;
} schedule_settings;

// Reads a whole number from `least` to `most`, and leaves `*end`, if given, just after it.
bool parse_whole(const char *text, uint64_t least, uint64_t most, uint64_t *number,
                 const char **end);

// Takes one of SCHEDULE_OPTIONS, and ignores others. It exits on a wrong value.
void take_schedule_option(const command *self, int option, schedule_settings *settings);

// Element `index` of the sequence that `seed` names: any 64 bits.
uint64_t random_bits(uint64_t seed, uint64_t index);

// Prints each device's share of the bytes, and its rate.
void print_shares(const skerry_timeline *timeline);

// Writes the trace, if one was asked for.
skerry_status write_trace(const schedule_settings *settings, const skerry_timeline *timeline);

// Reports the library's failure, if any, and returns the exit status.
int conclude(const command *self, skerry_status status);
