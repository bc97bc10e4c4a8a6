// Runs a program's own tasks on the host and on GPUs: each counts the islands of one map.
//
//     tasks [DEVICES [TRACE.json]]        for example: tasks cpu,cuda islands.json
#include <skerry.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAPS = 12, SIDE = 256 };
enum { MAP, LABELS, COUNT, OPERANDS };

// One function serves both sides here, because skerry_label does. A device function of your own
// would launch its kernels on call->stream.
static int count_islands(const skerry_task_call *call) {
    const skerry_label_options options = {.execution = {.threads = 1, .stream = call->stream}};
    return skerry_label(call->context, &call->arrays[MAP], &call->arrays[LABELS], 1,
                        call->arrays[COUNT].data, &options);
}

int main(int argc, char **argv) {
    static uint8_t maps[MAPS][SIDE][SIDE];
    static int32_t labels[MAPS][SIDE][SIDE];
    static const int64_t shape[] = {SIDE, SIDE};
    int64_t counts[MAPS];
    skerry_operand operands[MAPS][OPERANDS];
    skerry_task tasks[MAPS];
    for (int i = 0; i < MAPS; i++) {
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) maps[i][y][x] = x % (i + 2) && y % (i + 2);
        operands[i][MAP] = (skerry_operand){{maps[i], SKERRY_UINT8, 2, shape}, SKERRY_READ};
        operands[i][LABELS] = (skerry_operand){{labels[i], SKERRY_INT32, 2, shape}, SKERRY_WRITE};
        operands[i][COUNT] = (skerry_operand){{&counts[i], SKERRY_INT64}, SKERRY_WRITE};
        tasks[i] = (skerry_task){.name = "count islands",
                                 .host = count_islands,
                                 .device = count_islands,
                                 .operands = operands[i],
                                 .operand_count = OPERANDS};
    }

    skerry_context *context;
    skerry_timeline *timeline = NULL;
    const skerry_schedule_options options = {.execution.device = argc > 1 ? argv[1] : "auto",
                                             .timeline = &timeline};
    skerry_status status = skerry_context_create(&context);
    if (!status) status = skerry_run_tasks(context, tasks, MAPS, &options);
    if (!status && argc > 2) status = skerry_timeline_write(timeline, argv[2]);
    if (status) fprintf(stderr, "%s\n", skerry_error_message());
    for (size_t i = 0; !status && i < timeline->count; i++) {
        const skerry_span *span = &timeline->spans[i];
        printf("map %zu: %" PRId64 " islands, on %s lane %d in %.0f us\n", span->task,
               counts[span->task], span->location == SKERRY_HOST ? "host" : "GPU", span->lane,
               (span->end - span->begin) * 1e6);
    }
    skerry_timeline_destroy(timeline);
    skerry_context_destroy(context);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
