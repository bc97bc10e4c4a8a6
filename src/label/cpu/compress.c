// Numbers the values of runs: each strip in a dictionary of its own, and then all in the first's.
#include "core/status.h"
#include "label/cpu/dictionary.h"
#include "label/cpu/steps.h"

#include <stdlib.h>

SK_INLINE void read_values(uint64_t *values, const char *elements, const uint16_t *pixels,
                           uint32_t count, uint32_t size) {
    for (uint32_t i = 0; i < count; i++)
        values[i] = sk_load_bits(elements + pixels[i] * size, size);
}

static void number_strip(const sk_canvas *canvas, sk_strip *strip, void *dictionaries) {
    sk_dictionary *own = (sk_dictionary *)dictionaries + (strip - canvas->strips);
    const uint32_t size = canvas->settings->input_size;
    sk_run_list list;
    uint64_t values[SK_CHUNK_PIXELS];
    SK_FOR_EACH_CHUNK(chunk, strip->words) {
        canvas->kernels->count_runs(canvas, strip, chunk);
        const uint32_t count = canvas->kernels->list_runs(canvas, chunk, &list);
        const char *elements = canvas->elements + chunk.first * SK_WORD_PIXELS * size;
        SK_WITH_CONSTANT_SIZE(size, read_values, values, elements, list.firsts, count);
        strip->out_of_memory = sk_look_up(own, values, count);
        if (strip->out_of_memory) return;
        sk_id *labels = canvas->parent + sk_first_listed(canvas, chunk);
        for (uint32_t i = 0; i < count; i++) labels[i] = (sk_id)values[i];
    }
}

// Sets `foreign` to the numbers that a strip's values have in the whole image.
static skerry_status translate(sk_strip *strip, const sk_dictionary *own, sk_dictionary *whole) {
    if (!own->count) return SKERRY_OK;
    strip->foreign = sk_allocate_table(own->count, sizeof *strip->foreign);
    uint64_t *values = sk_allocate_table(own->count, sizeof *values);
    skerry_status status = SKERRY_ERROR_MEMORY;
    if (strip->foreign && values) {
        sk_list_values(own, values);
        status = sk_look_up(whole, values, own->count);
        for (uint64_t i = 0; i < own->count; i++) strip->foreign[i] = (sk_id)values[i];
    }
    free(values);
    return status;
}

skerry_status SK_SIZED(sk_number_values)(const sk_canvas *canvas, uint64_t *count) {
    sk_dictionary *dictionaries = sk_allocate(canvas->strip_count, sizeof *dictionaries);
    if (!dictionaries) return SKERRY_ERROR_MEMORY;
    SK_SIZED(sk_for_each_strip)(canvas, number_strip, dictionaries);
    skerry_status status = SKERRY_OK;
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
