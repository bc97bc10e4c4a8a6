// The calls into the library, each with as many images as can share one.
#include "pipeline/pipeline.h"

#include "options/intensities.h"
#include "pipeline/streaming.h"

#include <math.h>
#include <stdlib.h>

// Images can share a call when this gives 0.
static int compare_kinds(const job_image *a, const job_image *b) {
    if (a->input.type != b->input.type) return (int)a->input.type - (int)b->input.type;
    if (a->output.type != b->output.type) return (int)a->output.type - (int)b->output.type;
    if (a->intensity.type != b->intensity.type)
        return (int)a->intensity.type - (int)b->intensity.type;
    if (!a->hidden != !b->hidden) return a->hidden ? 1 : -1;
    if (a->min_size != b->min_size) return a->min_size < b->min_size ? -1 : 1;
    if (a->input.ndim != b->input.ndim) return a->input.ndim - b->input.ndim;
    for (int axis = 0; axis < a->input.ndim; axis++)
        if (a->spacing[axis] != b->spacing[axis])
            return a->spacing[axis] < b->spacing[axis] ? -1 : 1;
    const double own = scalar_value(a->background), other = scalar_value(b->background);
    if (own != other && !isnan(own)) return own < other ? -1 : 1;
    const double first = scalar_value(a->threshold), second = scalar_value(b->threshold);
    return (first > second) - (first < second);
}

static int compare_images(const void *left, const void *right) {
    const job_image *a = *(job_image *const *)left, *b = *(job_image *const *)right;
    const int order = compare_kinds(a, b);
    return order ? order : (a > b) - (a < b);
}

static bool compute_batch(skerry_context *context, const settings *asked, job_image *const *images,
                          size_t count, int threads) {
    skerry_array *views = allocate(3 * count, sizeof *views);
    int64_t *counts = allocate(count, sizeof *counts);
    bool done = views && counts;
    if (done) {
        image_batch call = {context, asked, images, count,
                            .options = options_for(asked, *images, threads)};
        call.options.label.channel_names = channel_names(asked);
        call.inputs = views;
        call.outputs = views + count;
        call.intensities = (*images)->intensity.type ? views + 2 * count : NULL;
        call.counts = counts;
        for (size_t i = 0; i < count; i++) {
            call.inputs[i] = images[i]->input;
            call.outputs[i] = images[i]->output;
            if (call.intensities) call.intensities[i] = images[i]->intensity;
            counts[i] = 0;
        }
        done = asked->operation->compute(&call);
    }
    for (size_t i = 0; done && i < count; i++) images[i]->count = counts[i];
    free(views);
    free(counts);
    return done;
}

static bool compute_together(skerry_context *context, job *const *jobs, size_t count, int threads) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) total += jobs[i]->failed ? 0 : jobs[i]->image_count;
    job_image **images = allocate(total, sizeof(job_image *));
    if (!images) return false;
    for (size_t i = 0, listed = 0; i < count; i++)
        for (size_t k = 0; !jobs[i]->failed && k < jobs[i]->image_count; k++)
            images[listed++] = &jobs[i]->images[k];
    qsort(images, total, sizeof(job_image *), compare_images);

    bool done = true;
    for (size_t first = 0, end = 0; done && first < total; first = end) {
        while (end < total && !compare_kinds(images[first], images[end])) end++;
        done = compute_batch(context, (*jobs)->asked, images + first, end - first, threads);
    }
    free(images);
    return done;
}

void compute_jobs(skerry_context *context, job *const *jobs, size_t count, int threads) {
    // Under --memory, jobs come one at a time.
    if (!(*jobs)->failed && goes_in_slabs(*jobs) ? label_in_slabs(*jobs, threads)
                                                 : compute_together(context, jobs, count, threads))
        return;
    // One file must not fail the others, and halves may fit where the whole batch did not.
    if (count == 1) return fail_job(*jobs);
    compute_jobs(context, jobs, count / 2, threads);
    compute_jobs(context, jobs + count / 2, count - count / 2, threads);
}
