// Renumbers values in order of first appearance, through a hash table.
#include "core/status.h"
#include "label/cpu/batch.h"
#include "label/hash.h"

#include <stdlib.h>

typedef struct {
    uint64_t value, label; // the value 0 marks a free slot
} entry;

typedef struct {
    entry *entries;
    uint64_t slots, used;
} dictionary;

enum { FIRST_SLOTS = 64 };

static entry *find(const dictionary *table, uint64_t value) {
    uint64_t slot = sk_hash_slot(value, table->slots);
    while (table->entries[slot].value && table->entries[slot].value != value)
        slot = (slot + 1) & (table->slots - 1);
    return &table->entries[slot];
}

static skerry_status grow(dictionary *table) {
    dictionary larger = {.slots = table->slots ? 4 * table->slots : FIRST_SLOTS,
                         .used = table->used};
    larger.entries = sk_allocate(larger.slots, sizeof(entry));
    if (!larger.entries) return SKERRY_ERROR_MEMORY;
    sk_prefer_huge_pages(larger.entries, larger.slots * sizeof(entry));
    for (uint64_t slot = 0; slot < table->slots; slot++)
        if (table->entries[slot].value)
            *find(&larger, table->entries[slot].value) = table->entries[slot];
    free(table->entries);
    *table = larger;
    return SKERRY_OK;
}

static __attribute__((noinline)) skerry_status add(dictionary *table, uint64_t value,
                                                   uint64_t *label) {
    if (2 * table->used >= table->slots) SK_TRY(grow(table));
    *find(table, value) = (entry){value, *label = ++table->used};
    return SKERRY_OK;
}

SK_INLINE skerry_status compress_row(dictionary *table, const sk_image_task *task, int64_t z,
                                     int64_t y, uint32_t input_size, uint32_t output_size) {
    const sk_stack *stack = task->stack;
    const char *from = sk_row_address(&stack->input, task->image, z, y);
    char *to = sk_row_address(&stack->output, task->image, z, y);
    const int64_t from_stride = stack->input.strides[SK_X], to_stride = stack->output.strides[SK_X];
    const uint64_t limit = task->plan->request->label_limit;
    uint64_t previous = 0, label = 0;
    for (int64_t left = stack->width; left; left--, from += from_stride, to += to_stride) {
        const uint64_t value = sk_load_bits(from, input_size);
        if (value != previous) {
            previous = value;
            label = value ? find(table, value)->label : 0;
            if (value && !label) SK_TRY(add(table, value, &label));
            if (label > limit) label = 0; // counting goes on, for the error message
        }
        sk_store_bits(to, output_size, label);
    }
    return SKERRY_OK;
}

static skerry_status compress_image(sk_image_task *task) {
    const uint32_t input_size = task->plan->settings.input_size,
                   output_size = task->plan->settings.output_size;
    dictionary table = {0};
    skerry_status status = grow(&table);
    for (int64_t z = 0; z < task->stack->depth; z++)
        for (int64_t y = 0; y < task->stack->height && !status; y++)
            status = input_size == 4 && output_size == 4 ? compress_row(&table, task, z, y, 4, 4)
                     : input_size == 8 && output_size == 4
                         ? compress_row(&table, task, z, y, 8, 4)
                         : compress_row(&table, task, z, y, input_size, output_size);
    free(table.entries);
    task->components = table.used;
    return status ? status
                  : sk_check_count(task->plan, task->stack->first_image + task->image, table.used);
}

skerry_status sk_compress_on_cpu(skerry_context *context, const sk_plan *plan, int64_t *counts) {
    return sk_for_each_image(context, plan, compress_image, false, counts, NULL);
}
