// The tests of scheduled work, and what they share.
#pragma once

#include "label/backend.h"

// X(test)
#define SCHEDULE_TESTS(X)                                                                          \
    X(sums_are_exact_in_any_layout_and_place)                                                      \
    X(sums_round_once_and_follow_ieee)                                                             \
    X(sums_ignore_the_callers_rounding_mode)                                                       \
    X(sums_are_split_among_lanes)                                                                  \
    X(wrong_sums_are_refused)                                                                      \
    X(products_are_right_in_any_layout_and_place)                                                  \
    X(small_products_are_right_in_every_shape)                                                     \
    X(flat_products_are_shared_by_columns)                                                         \
    X(a_nan_spoils_only_its_own_row)                                                               \
    X(resident_products_are_one_launch_and_no_wait)                                                \
    X(wrong_products_are_refused)                                                                  \
    X(tasks_run_once_where_they_may)                                                               \
    X(many_small_tasks_run_once_each)                                                              \
    X(a_failed_task_is_named_and_stops_the_rest)                                                   \
    X(wrong_tasks_are_refused)                                                                     \
    X(spread_labelling_equals_the_hosts)                                                           \
    X(spread_overflow_names_the_callers_image)                                                     \
    X(managed_and_pinned_memory_work)                                                              \
    X(work_streams_through_a_full_gpu)

#define DECLARE_TEST(name) void name(void **state);
SCHEDULE_TESTS(DECLARE_TEST)

// A seeded sequence.
uint64_t random_below(uint64_t limit);

// The host, or any GPU if the back end is one.
skerry_location random_location(void);

// The lists that the back end allows, the last of which is NULL for "auto".
size_t device_list_count(void);
skerry_schedule_options options_for(size_t list);

skerry_schedule_options on_devices(const char *devices, skerry_timeline **timeline);

// Bit n is set if lane n did any work.
uint64_t lanes_used(const skerry_timeline *timeline);

double get_real(const buffer *array, int64_t index);
void set_real(buffer *array, int64_t index, double value);

// `count` floats of the value 0.5.
buffer *make_halves(skerry_location where, int64_t count);
