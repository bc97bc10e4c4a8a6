// skerry compare: scores predicted segmentations against the truth.
#include "options/shared.h"
#include "outputs/outputs.h"
#include "pipeline/budget.h"
#include "pipeline/pipeline.h"

#include <stdlib.h>
#include <string.h>

// The operation, with a place for each input's scores until all are done.
typedef struct {
    struct image_operation operation;
    const input_file *files;
    case_scores *cases;
} comparison;

// The predictions take the way of intensity images.
static bool compare_batch(const image_batch *call) {
    const settings *asked = call->asked;
    skerry_compare_options options = {
        call->options.label.execution, .connectivity = asked->labelling.connectivity,
        .instances = asked->comparing.instances, .iou = scalar_value(asked->comparing.iou)};
    memcpy(options.spacing, call->options.spacing, sizeof options.spacing);
    bool done = true;
    for (size_t i = 0; done && i < call->count; i++) {
        class_scores **rows = &call->images[i]->scores;
        free(*rows); // from a batch that failed as a whole
        *rows = NULL;
        done = score_image(call->context, &call->inputs[i], &call->intensities[i], &options, rows,
                           &call->counts[i]);
    }
    return done;
}

static skerry_type no_output(const job *self, skerry_type input) {
    return (void)self, (void)input, 0;
}

static void print_classes(const settings *asked, const job_image *image, FILE *stream) {
    if (!image->count) fputs("both are empty", stream);
    for (int64_t i = 0; i < image->count; i++) {
        if (image->count > 1) fputs(i ? "\n  " : "by class\n  ", stream);
        print_scores(&image->scores[i], image->unit, asked->comparing.instances, stream);
    }
}

// Two label images and labelling's own scratch, or else two masks and a transform.
static double scratch_bytes(const job *self, double pixels) {
    return (void)self, (DISTANCE_BYTES + 2 * sizeof(uint32_t)) * pixels;
}

static bool keep_scores(const job *self) {
    const comparison *all = (const comparison *)self->asked->operation;
    case_scores *kept = &all->cases[self->file - all->files];
    class_scores *rows = allocate(self->tables[COMPONENT_TABLE].count, sizeof *rows);
    if (!rows) return false;
    *kept = (case_scores){self->file->path, rows, 0, (int64_t)self->image_count, self->is_batch};
    for (const job_image *image = self->images; image < self->images + self->image_count; image++) {
        if (image->unit) kept->unit = format_phrase("%s", image->unit);
        for (int64_t i = 0; i < image->count; i++) {
            rows[kept->count] = image->scores[i];
            rows[kept->count++].image = image - self->images;
        }
    }
    return true;
}

static int compare_paths(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

// A truth with no partner fails as it is read. This reports the other kind.
static bool check_predictions_used(const settings *asked, const input_list *truths) {
    if (!truths->from_folder) return true;
    settings listing = *asked;
    listing.arguments++;
    listing.quiet = true;
    input_list predictions = list_inputs(&listing);
    const char **used = allocate(truths->count, sizeof *used);
    if (!used) fatal_error("out of memory");
    for (size_t i = 0; i < truths->count; i++)
        used[i] = *truths->files[i].intensities ? *truths->files[i].intensities : "";
    qsort(used, truths->count, sizeof *used, compare_paths);
    bool all_used = true;
    for (size_t i = 0; i < predictions.count; i++) {
        const char *path = predictions.files[i].path;
        if (bsearch(&path, used, truths->count, sizeof *used, compare_paths)) continue;
        report("%s: %s has no image of the same name to compare it with", path, *asked->arguments);
        all_used = false;
    }
    free(used);
    free_inputs(&predictions);
    return all_used;
}

static bool write_table(const settings *asked, const case_scores *cases, size_t count) {
    const bool is_standard = table_is_on_standard_output(asked);
    if (is_standard || facts_of(asked->stats).is_stream) {
        FILE *stream = is_standard ? stdout : fopen(asked->stats, "we");
        if (!stream) return write_failed();
        print_score_table(cases, count, stream);
        const bool done = flush_file(stream);
        if (!is_standard) fclose(stream);
        return done;
    }
    staged_file draft;
    const bool staged = stage_file(&draft, asked->stats);
    if (staged) print_score_table(cases, count, draft.stream);
    return finish_file(&draft, staged && flush_file(draft.stream));
}

static bool deliver(const settings *asked, const case_scores *cases, size_t count) {
    int64_t images = 0;
    for (size_t i = 0; i < count; i++) images += cases[i].images;
    FILE *stream = table_is_on_standard_output(asked) ? stderr : stdout;
    if (images && asked->stats && !write_table(asked, cases, count)) {
        report("could not write %s: %s", asked->stats, failure_cause());
        return false;
    }
    // With one image, its own line says it all.
    const bool summarises =
        images > (asked->stats || asked->quiet ? 0 : 1) && !(asked->stats && asked->quiet);
    if (!summarises || print_summary(cases, count, asked->comparing.instances, stream)) return true;
    report("%s", failure_cause());
    return false;
}

// With --stats, the table takes the place of each case's lines.
static bool compare_all(skerry_context *context, const settings *asked, const input_list *inputs) {
    comparison all = {*asked->operation, inputs->files, calloc(inputs->count, sizeof *all.cases)};
    if (!all.cases) fatal_error("out of memory");
    settings each = *asked;
    each.operation = &all.operation;
    each.stats = NULL;
    if (asked->stats) all.operation.describe = NULL;
    bool done = check_predictions_used(asked, inputs);
    done &= run_pipeline(context, &each, inputs, NULL);
    done &= deliver(asked, all.cases, inputs->count);
    for (size_t i = 0; i < inputs->count; i++) free(all.cases[i].rows);
    free(all.cases);
    return done;
}

static const struct image_operation comparing = {
    compare_batch,       no_output,
    print_classes,       .scratch_bytes = scratch_bytes,
    .keep = keep_scores, .run_all = compare_all};

static const option_row compare_options[] = {
    {"instances", NULL, "each value is an object, rather than a class of objects",
     SETTING(comparing.instances), .excludes = "--connectivity or --binary or --threshold"},
    {"iou", "T", "objects match where their IoU is above T (default and least: 0.5)",
     SETTING(comparing.iou), &number_value},
    {"stats", "FILE.csv", "write a row for each case and class; - is standard output",
     SETTING(stats), &path_value},
    {"overwrite", NULL, "also replace a file that Skerry did not write", SETTING(overwrite),
     .needs = "--stats"},
    {0}};

static const option_row mask_rows[] = {
    {"binary", NULL, "in both files, all values but 0 are the class 1", SETTING(binary)},
    {"threshold", "T", "in both files, what lies above T is the class 1",
     SETTING(labelling.threshold), &number_value},
    {0}};

static int run(int argc, char **argv) {
    settings asked = parse_settings(&comparing, argc, argv);
    if (asked.argument_count != 2 || asked.file_list)
        usage_error("compare takes the truth and the prediction: two files, or two folders");
    const char *truth = asked.arguments[0], *prediction = asked.arguments[1];
    const bool is_folder = facts_of(truth).is_folder;
    if (is_folder != facts_of(prediction).is_folder)
        usage_error("%s is a folder, and %s is not", is_folder ? truth : prediction,
                    is_folder ? prediction : truth);
    const double iou = scalar_value(asked.comparing.iou);
    if (asked.comparing.iou.kind && !(iou >= 0.5 && iou < 1))
        usage_error("--iou must be at least 0.5, so that matches are unique, and below 1");
    asked.argument_count = 1;
    asked.intensities[asked.intensity_count++] = prediction;
    asked.comparing.is_on = true;
    asked.spacing_use = "distances are";
    return run_image_command(asked);
}

const command compare_command = {
    "compare",
    "Score segmentations against the truth",
    "TRUTH PREDICTION [OPTIONS]",
    "Gives each class its Dice, IoU and surface distances, and matches its objects for F1 and "
    "panoptic quality. It takes two files, or two folders whose files are matched by name, and "
    "then sums all cases up. " KINDS_OF_INPUT,
    (const option_group[]){{"Comparing", compare_options},
                           {NULL, spacing_options},
                           {"What connects", mask_rows},
                           {NULL, connectivity_options},
                           {"Reading", reading_options},
                           {"Running", running_options},
                           {0}},
    "  skerry compare drawn.nii.gz predicted.nii.gz\n"
    "  skerry compare drawn/ predicted/ --instances --stats scores.csv\n",
    run,
    .takes_files = true};
