// A run of an image command, which takes many jobs through their steps at once.
#pragma once

#include "outputs/coco.h"
#include "outputs/table_file.h"
#include "pipeline/job.h"

// Does all that the settings ask, and returns the exit status.
int run_image_command(settings asked);

// The files that all inputs share.
typedef struct {
    table_file tables[TABLE_KINDS];
    coco_file coco;
} shared_files;

// Shows each input's results and appends its rows to `files`, in order. With a GPU, all of the
// labelling goes through `context`. Gives false if any input failed.
bool run_pipeline(skerry_context *context, const settings *asked, const input_list *inputs,
                  shared_files *files);

// ---- The steps, in their order. Those that return nothing mark a failure in the job. ----

bool read_job(job *self);

// Chooses the columns, and claims memory for the rows. `jobs_at_once` is how many tables may be in
// memory together.
bool prepare_table(job *self, int jobs_at_once, int threads);

// Images of one kind go to the library in one call, whichever job they belong to.
void compute_jobs(skerry_context *context, job *const *jobs, size_t count, int threads);

// Formats the job's lines and its rows of the table.
void format_results(job *self);

// Writes the job's files and frees its pixels.
void write_job(job *self);
