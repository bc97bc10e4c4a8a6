// Running a scenario while one request after another fails.
#pragma once

#include "scenario.h"

typedef struct {
    int set; // HOST, GPU and so on
    skerry_location where;
    const char *device;
} place;

// Fails the test unless every run ends in the right answer or a clean error, leaks nothing, and
// leaves a context that then gives the right answer.
void fail_everything(const scenario *use, const place *at);

// How many requests have been made to fail so far.
long failures_met(void);
