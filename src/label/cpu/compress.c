// Numbers the values of runs: each strip in a dictionary of its own, and then all in the first's.
#include "core/status.h"
#include "label/cpu/dictionary.h"
#include "label/cpu/steps.h"

#include <stdlib.h>

SK_INLINE skerry_status number_chunk(const sk_canvas *canvas, sk_range chunk, sk_dictionary *own,
                                     uint32_t size) {
    sk_run_list list;
    const uint32_t count = canvas->kernels->list_runs(canvas, chunk, &list);
    const sk_lookups all = {canvas->elements + chunk.first * SK_WORD_PIXELS * size, list.firsts,
                            size, (char *)(canvas->parent + sk_first_listed(canvas, chunk)),
                            sizeof(sk_id)};
    return sk_run_lookups(own, all, count);
}

static void number_strip(const sk_canvas *canvas, sk_strip *strip, void *dictionaries) {
    sk_dictionary *own = (sk_dictionary *)dictionaries + (strip - canvas->strips);
    SK_FOR_EACH_CHUNK(chunk, strip->words) {
        canvas->kernels->count_runs(canvas, strip, chunk);
        strip->out_of_memory =
            SK_WITH_CONSTANT_SIZE(canvas->settings->input_size, number_chunk, canvas, chunk, own);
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

skerry_status SK_SIZED(sk_number_values)(const sk_canvas *canvas, uint64_t *count) {
    sk_dictionary *dictionaries = sk_allocate(canvas->strip_count, sizeof *dictionaries);
    if (!dictionaries) return SKERRY_ERROR_MEMORY;
    skerry_status status = SK_SIZED(sk_for_each_strip)(canvas, number_strip, dictionaries);
    for (size_t i = 0; i < canvas->strip_count; i++) {
        if (canvas->strips[i].out_of_memory)
            status = sk_fail(SKERRY_ERROR_MEMORY, "out of host memory while numbering values");
        if (!i) continue;
        if (!status) status = translate(&canvas->strips[i], &dictionaries[i], dictionaries);
        free(dictionaries[i].entries);
    }
    *count = dictionaries->count;
    free(dictionaries->entries);
    free(dictionaries);
    return status;
}
