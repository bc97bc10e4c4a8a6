// cmocka, the headers that it needs first, and assertions on Skerry's statuses.
#pragma once

#include "skerry.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { EXIT_SKIPPED = 77 };

// A table of the one column num_pixels.
#define TABLE_OF_SIZES(rows, data)                                                                 \
    { &(skerry_column){"num_pixels", SKERRY_INT64, data}, 1, rows }

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != SKERRY_OK) fail_msg("%s", skerry_error_message());                           \
    } while (0)

// The call must fail with `status`, and with `words` in its message.
#define assert_fails(call, status, words)                                                          \
    do {                                                                                           \
        assert_int_equal(call, status);                                                            \
        if (!strstr(skerry_error_message(), words))                                                \
            fail_msg("'%s' does not mention '%s'", skerry_error_message(), words);                 \
    } while (0)
