// Hands an image's strips, or their parts, to threads.
#include "runs/cpu/image.h"

#include "core/context.h"

// Such an image needs no pool, and has no check that could cut a step short. Its steps are so brief
// that asking either would show.
static bool is_one_chunk(const sk_image *image) {
    return image->words <= SK_CHUNK_WORDS && image->strip_count * image->strip_parts == 1;
}

typedef struct {
    const sk_image *image;
    sk_strip_step *step;
    void *argument;
} strip_job;

static void run_strip(void *argument, size_t index, int worker) {
    (void)worker;
    const strip_job *job = argument;
    job->step(job->image, &job->image->strips[index], job->argument);
}

skerry_status SK_SIZED(sk_for_each_strip)(const sk_image *image, sk_strip_step *step,
                                          void *argument) {
    if (is_one_chunk(image)) {
        step(image, image->strips, argument);
        return SKERRY_OK;
    }
    strip_job job = {image, step, argument};
    sk_pool_run(&image->context->pool, image->threads, image->strip_count, run_strip, &job);
    return sk_check_interrupt();
}

typedef struct {
    const sk_image *image;
    sk_part_step *step;
} part_job;

sk_range SK_SIZED(sk_part_of)(const sk_image *image, size_t index) {
    const size_t parts = image->strip_parts;
    if (parts == 1) return image->strips[index].words;
    return sk_share_of(image->strips[index / parts].words, index % parts, parts);
}

static void run_part(void *argument, size_t index, int worker) {
    (void)worker;
    const part_job *job = argument;
    if (!index || !sk_check_interrupt())
        job->step(job->image, SK_SIZED(sk_part_of)(job->image, index));
}

skerry_status SK_SIZED(sk_for_each_part)(const sk_image *image, sk_part_step *step) {
    if (is_one_chunk(image)) {
        step(image, image->strips->words);
        return SKERRY_OK;
    }
    part_job job = {image, step};
    sk_pool_run(&image->context->pool, image->threads, image->strip_count * image->strip_parts,
                run_part, &job);
    return sk_check_interrupt();
}
