// A whole run of an image command: check everything first, then work through the files.
#include "images/run.h"

#include "images/budget.h"
#include "images/console.h"
#include "images/pipeline.h"
#include "images/table_file.h"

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

static int process(skerry_context *context, const settings *asked, const input_list *inputs) {
    run_state run = {0};
    bool table_is_sound = !asked->stats || open_table_file(&run.table, asked), ran = false;
    if (table_is_sound) {
        run.screen = open_console(asked, inputs->count);
        ran = run_pipeline(context, asked, inputs, receive, &run);
        close_console(&run.screen);
        if (!ran) report("%s", failure_cause());
    }
    if (asked->stats) table_is_sound &= close_table_file(&run.table);
    if (!table_is_sound) report("could not write %s: %s", asked->stats, failure_cause());
    return ran && table_is_sound && !run.screen.failed && !inputs->incomplete ? EXIT_SUCCESS
                                                                              : EXIT_WORK_FAILED;
}

int run_image_command(const command *self, int argc, char **argv) {
    settings asked = parse_settings(self, argc, argv);
    if (asked.output || asked.preview || asked.stats) guard_staged_files();
    skerry_context *context;
    if (skerry_context_create(&context)) {
        report("%s", skerry_error_message());
        return EXIT_WORK_FAILED;
    }
    int status = try_settings(context, &asked);
    if (!status) {
        input_list inputs = list_inputs(&asked);
        status = inputs.count ? pair_intensities(&asked, &inputs) : EXIT_WORK_FAILED;
        if (!status) status = plan_outputs(&asked, &inputs);
        char *folder = status ? NULL : choose_temporary_folder(&asked, &inputs);
        asked.reading.temporary_folder = folder;
        asked.reading.buffer_bytes = (asked.budget = find_budget(asked.memory)) / 2;
        if (!status) status = process(context, &asked, &inputs);
        free(folder);
        free_inputs(&inputs);
    }
    skerry_context_destroy(context);
    return status;
}
