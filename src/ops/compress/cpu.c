// Numbers the values of runs: each strip in a dictionary of its own, and then all in the first's.
#include "ops/compress/compress.h"
#include "runs/cpu/dictionary.h"
#include "runs/cpu/steps.h"

#include <stdlib.h>

SK_INLINE skerry_status number_chunk(const sk_image *image, sk_range chunk, sk_dictionary *own,
                                     uint32_t size) {
    sk_run_list list;
    const uint32_t count = image->kernels->list_runs(image, chunk, &list);
    const sk_lookups all = {image->elements + chunk.first * SK_WORD_PIXELS * size, list.firsts,
                            size, (char *)(image->parent + sk_first_listed(image, chunk)),
                            sizeof(sk_id)};
    return sk_run_lookups(own, all, count);
}

static void number_strip(const sk_image *image, sk_strip *strip, void *dictionaries) {
    sk_dictionary *own = (sk_dictionary *)dictionaries + (strip - image->strips);
    SK_FOR_EACH_CHUNK(chunk, strip->words) {
        image->kernels->count_runs(image, strip, chunk);
        strip->out_of_memory =
            SK_WITH_CONSTANT_SIZE(image->labelling->input_size, number_chunk, image, chunk, own);
        if (strip->out_of_memory) return;
    }
}

// Sets `foreign` to the numbers that a strip's values have in the whole image.
static skerry_status translate(sk_strip *strip, const sk_dictionary *own, sk_dictionary *whole) {
    if (!own->count) return SKERRY_OK;
    strip->foreign = sk_allocate_table(own->count, sizeof *strip->foreign);
    uint64_t *values = sk_allocate_table(own->count, sizeof *values);
    skerry_status status = SKERRY_ERROR_MEMORY;
    if (strip->foreign && values) {
        status = sk_list_values(own, values);
        if (!status) status = sk_look_up(whole, values, own->count);
        for (uint64_t i = 0; i < own->count; i++) strip->foreign[i] = (sk_id)values[i];
    }
    free(values);
    return status;
}

// Leaves in `parent` the number of each run's value, as provisional labels in all strips but the
// first. The image's `components` stays 0.
static skerry_status number_values(const sk_image *image, uint64_t *count) {
    sk_dictionary *dictionaries = sk_allocate(image->strip_count, sizeof *dictionaries);
    if (!dictionaries) return SKERRY_ERROR_MEMORY;
    skerry_status status = SK_SIZED(sk_for_each_strip)(image, number_strip, dictionaries);
    for (size_t i = 0; i < image->strip_count; i++) {
        if (image->strips[i].out_of_memory)
            status = sk_fail(SKERRY_ERROR_MEMORY, "out of host memory while numbering values");
        if (!i) continue;
        if (!status) status = translate(&image->strips[i], &dictionaries[i], dictionaries);
        free(dictionaries[i].entries);
    }
    *count = dictionaries->count;
    free(dictionaries->entries);
    free(dictionaries);
    return status;
}

skerry_status SK_SIZED(sk_compress_on_host)(sk_host_task *task) {
    const sk_compressing *compressing = task->parameters;
    if (sk_needs_wide_ids(task->batch, true)) return sk_compress_on_host_wide(task);
    sk_image image;
    SK_TRY(SK_SIZED(sk_prepare_image)(&image, task, &compressing->labelling));
    skerry_status status = SK_SIZED(sk_pack)(&image);
    if (!status) status = number_values(&image, &task->count);
    if (!status && task->count > task->count_limit) status = SKERRY_ERROR_OVERFLOW;
    if (!status) status = SK_SIZED(sk_write_output)(&image, image.kernels->paint);
    SK_SIZED(sk_release_image)(&image);
    return status;
}
