// A whole run of an image command: check everything first, then work through the files.
#include "pipeline/run.h"

#include "outputs/outputs.h"
#include "pipeline/budget.h"
#include "pipeline/pipeline.h"

#include <stdlib.h>

static int process(skerry_context *context, settings *asked, const input_list *inputs) {
    char *folder = choose_temporary_folder(asked, inputs);
    asked->reading.temporary_folder = folder;
    asked->budget = find_budget(asked->memory);
    asked->reading.buffer_bytes = asked->budget / 2;
    learn_columns();
    table_file table = {0};
    bool table_is_sound = !asked->stats || open_table_file(&table, asked);
    const bool all_done = table_is_sound && run_pipeline(context, asked, inputs, &table);
    if (asked->stats) table_is_sound &= close_table_file(&table);
    if (!table_is_sound) report("could not write %s: %s", asked->stats, failure_cause());
    free(folder);
    return all_done && table_is_sound && !inputs->incomplete ? EXIT_SUCCESS : EXIT_WORK_FAILED;
}

int run_image_command(settings asked) {
    if (asked.output || asked.preview || asked.stats) guard_staged_files();
    skerry_context *context;
    require_success(skerry_context_create(&context));
    require_success(try_settings(context, &asked));
    input_list inputs = list_inputs(&asked);
    const bool found = inputs.count && pair_intensities(&asked, &inputs);
    if (found) check_layout_applies(&asked, &inputs);
    const bool planned = found && plan_outputs(&asked, &inputs);
    const int status = planned ? process(context, &asked, &inputs) : EXIT_WORK_FAILED;
    free_inputs(&inputs);
    skerry_context_destroy(context);
    return status;
}
