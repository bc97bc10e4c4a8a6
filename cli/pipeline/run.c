// A whole run of an image command: check everything first, then work through the files.
#include "pipeline/pipeline.h"

#include "outputs/outputs.h"
#include "pipeline/budget.h"

#include <stdlib.h>

// Runs the library on one pixel, so that wrong options or a missing GPU are reported once, before
// any work.
static skerry_status try_settings(skerry_context *context, const settings *asked) {
    uint8_t pixel = 0;
    int32_t label;
    const int64_t shape[] = {1, 1};
    const job_image image = {{&pixel, SKERRY_UINT8, 2, shape},
                             {&label, SKERRY_INT32, 2, shape},
                             .threshold = asked->otsu ? (skerry_scalar){SKERRY_SCALAR_INT}
                                                      : asked->labelling.threshold,
                             .background = asked->labelling.background};
    // Whether the connectivity and the axes fit depends on each file.
    skerry_label_options options = foreground_rule(asked, &image, 1);
    options.execution.device = asked->labelling.execution.device;
    return skerry_label(context, &image.input, &image.output, 1, NULL, &options);
}

static bool report_unwritten(const char *path) {
    report("could not write %s: %s", path, failure_cause());
    return false;
}

static bool run_with_table(skerry_context *context, const settings *asked,
                           const input_list *inputs) {
    shared_files files = {0};
    const char *coco = coco_path(asked);
    bool opened = !coco || open_coco_file(&files.coco, coco, asked->reading.temporary_folder) ||
                  report_unwritten(coco);
    for (table_kind kind = 0; opened && kind < TABLE_KINDS; kind++) {
        const char *path = table_path(asked, kind);
        opened =
            !path || open_table_file(&files.tables[kind], path, asked) || report_unwritten(path);
    }
    bool done = opened && run_pipeline(context, asked, inputs, &files);
    if (coco && !close_coco_file(&files.coco)) done = report_unwritten(coco);
    for (table_kind kind = 0; kind < TABLE_KINDS; kind++) {
        const char *path = table_path(asked, kind);
        if (path && !close_table_file(&files.tables[kind])) done = report_unwritten(path);
    }
    return done;
}

static int process(skerry_context *context, settings *asked, const input_list *inputs) {
    char *folder = choose_temporary_folder(asked, inputs);
    asked->reading.temporary_folder = folder;
    asked->budget = find_budget(asked->memory);
    asked->reading.buffer_bytes = asked->budget / 2;
    const bool all_done = (asked->operation->run_all ? asked->operation->run_all
                                                     : run_with_table)(context, asked, inputs);
    free(folder);
    return all_done && !inputs->incomplete ? EXIT_SUCCESS : EXIT_WORK_FAILED;
}

int run_image_command(settings asked) {
    if (writes_files(&asked)) guard_staged_files();
    skerry_context *context;
    require_success(skerry_context_create(&context));
    require_success(try_settings(context, &asked));
    learn_columns(&asked);
    input_list inputs = list_inputs(&asked);
    const bool found = inputs.count && pair_intensities(&asked, &inputs);
    if (found) check_layout_applies(&asked, &inputs);
    const bool planned = found && plan_outputs(&asked, &inputs);
    const int status = planned ? process(context, &asked, &inputs) : EXIT_WORK_FAILED;
    free_inputs(&inputs);
    skerry_context_destroy(context);
    return status;
}
