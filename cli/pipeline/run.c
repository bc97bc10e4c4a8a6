// A whole run of an image command: check everything first, then work through the files.
#include "pipeline/run.h"
#include "outputs/table_file.h"

#include "outputs/outputs.h"
#include "pipeline/budget.h"
#include "pipeline/compute.h"
#include "pipeline/console.h"
#include "pipeline/pipeline.h"

#include <stdlib.h>

typedef struct {
    console screen;
    table_file table;
} run_state;

static void receive(void *receiver, job *finished) {
    run_state *run = receiver;
    if (finished->asked->stats && !finished->failed) {
        append_rows(&run->table, finished->columns, finished->row_count, finished->rows.bytes,
                    finished->rows.size);
        if (finished->spilled_rows) append_text(&run->table, finished->spilled_rows);
    }
    show_job(&run->screen, finished);
}

static int process(skerry_context *context, settings *asked, const input_list *inputs) {
    char *folder = choose_temporary_folder(asked, inputs);
    asked->reading.temporary_folder = folder;
    asked->budget = find_budget(asked->memory);
    asked->reading.buffer_bytes = asked->budget / 2;
    run_state run = {0};
    bool table_is_sound = !asked->stats || open_table_file(&run.table, asked), ran = false;
    if (table_is_sound) {
        run.screen = open_console(asked, inputs->count);
        ran = run_pipeline(context, asked, inputs, receive, &run);
        close_console(&run.screen);
        if (!ran) report("%s", failure_cause());
    }
    if (asked->stats) table_is_sound &= close_table_file(&run.table);
    if (!table_is_sound && !could_not_write(asked->stats)) report("%s", failure_cause());
    free(folder);
    return ran && table_is_sound && !run.screen.failed && !inputs->incomplete ? EXIT_SUCCESS
                                                                              : EXIT_WORK_FAILED;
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
