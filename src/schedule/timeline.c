// The memory of timelines.
#include "schedule/run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *sk_task_name(const sk_work *work, size_t task) {
    const char *name = work->name_of ? work->name_of(work->state, task) : NULL;
    return name ? name : work->name;
}

skerry_status sk_make_timeline(const sk_run *run, skerry_timeline **timeline) {
    const double seconds = sk_seconds() - run->began;
    const size_t count = run->work->count;
    size_t bytes = sizeof **timeline + count * sizeof(skerry_span);
    for (size_t i = 0; i < count; i++)
        bytes += strlen(sk_task_name(run->work, run->spans[i].task)) + 1;
    *timeline = sk_allocate(bytes, 1);
    if (!*timeline) return SKERRY_ERROR_MEMORY;
    skerry_span *spans = (skerry_span *)(*timeline + 1);
    char *names = (char *)(spans + count);
    for (size_t i = 0; i < count; i++) {
        spans[i] = run->spans[i];
        spans[i].name = names;
        names += sprintf(names, "%s", sk_task_name(run->work, spans[i].task)) + 1;
    }
    **timeline = (skerry_timeline){spans, count, seconds};
    return SKERRY_OK;
}

void skerry_timeline_destroy(skerry_timeline *timeline) { free(timeline); }
