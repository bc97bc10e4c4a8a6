// Fills a table from regions in host memory.
#include "core/memory.h"
#include "core/status.h"
#include "label/backends.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

skerry_status sk_reserve_table(const sk_request *request, size_t rows, sk_columns *columns) {
    skerry_table *table = request->table;
    table->rows = (int64_t)rows;
    if (table->reserve) table->reserve(table);
    if (table->capacity < table->rows)
        return sk_fail(SKERRY_ERROR_OVERFLOW,
                       "the table has room for %" PRId64 " rows, but %zu are needed",
                       table->capacity, rows);
    *columns = (sk_columns){.table = *table, .ndim = request->ndim};
    for (int axis = 0; axis < 3; axis++) {
        const double spacing = request->measuring->spacing[axis];
        columns->spacing[axis] = spacing ? spacing : 1;
    }
    return SKERRY_OK;
}

void sk_merge_regions(sk_region *total, const sk_region *part, const sk_settings *settings) {
    total->pixels += part->pixels;
    for (int axis = 0; axis < 3; axis++) {
        sk_raise(&total->not_first[axis], part->not_first[axis]);
        sk_raise(&total->end[axis], part->end[axis]);
        sk_add_wide(&total->sums[axis], sk_sum_value(part->sums[axis]));
    }
    if (!sk_has_extras(settings)) return;
    sk_extras *extras = sk_extras_of(total);
    for (size_t i = 0; i < SK_COUNT_OF(extras->products); i++)
        sk_add_wide(&extras->products[i], sk_sum_value(sk_extras_of(part)->products[i]));
    sk_add_shades(&extras->shades, &sk_extras_of(part)->shades);
}

// While regions are merged by value, `label` holds the value's order.
static int compare_values(const void *left, const void *right) {
    const sk_region *a = left, *b = right;
    if (a->image != b->image) return a->image < b->image ? -1 : 1;
    return (a->label > b->label) - (a->label < b->label);
}

// Leaves one region for each value of each image. Integer values are their own labels.
static void merge_by_value(const sk_plan *plan, sk_regions *regions, int64_t *counts) {
    const sk_settings *settings = &plan->settings;
    const sk_rule *type = &settings->rule;
    for (size_t i = 0; i < regions->count; i++) {
        sk_region *region = sk_region_at(regions->data, settings, i);
        region->label =
            settings->by_value ? sk_order(type, region->value, settings->input_size) : 0;
    }
    // A mask's regions are in order already, and the first must stay first to give its value.
    if (regions->count && settings->by_value)
        qsort(regions->data, regions->count, sk_region_size(settings), compare_values);
    size_t kept = 0;
    for (size_t i = 0; i < regions->count; i++) {
        const sk_region *region = sk_region_at(regions->data, settings, i);
        sk_region *last = sk_region_at(regions->data, settings, kept ? kept - 1 : 0);
        if (kept && !compare_values(last, region))
            sk_merge_regions(last, region, settings);
        else
            memmove(sk_region_at(regions->data, settings, kept++), region,
                    sk_region_size(settings));
    }
    regions->count = kept;

    if (counts) memset(counts, 0, plan->request->image_count * sizeof *counts);
    uint64_t image = UINT64_MAX, number = 0;
    for (size_t i = 0; i < kept; i++) {
        sk_region *region = sk_region_at(regions->data, settings, i);
        number = region->image == image ? number + 1 : 1;
        image = region->image;
        region->label = settings->by_value && !type->infinity ? region->label - type->sign : number;
        if (counts) counts[image]++;
    }
}

static void put_rows(const sk_plan *plan, const sk_regions *regions, const sk_columns *columns) {
    const sk_stack *stack = plan->stacks;
    for (size_t row = 0; row < regions->count; row++) {
        const sk_region *region = sk_region_at(regions->data, &plan->settings, row);
        while ((int64_t)region->image >= stack->first_image + stack->count) stack++;
        sk_put_row(columns, row, region, stack, &plan->settings);
    }
}

// The columns are the table's pointers from `image` to `eccentricity`.
enum {
    FIRST_COLUMN = offsetof(skerry_table, image),
    COLUMNS = (offsetof(skerry_table, reserved) - FIRST_COLUMN) / sizeof(void *)
};

static skerry_status upload_rows(const sk_plan *plan, const sk_regions *regions,
                                 sk_columns *columns, const sk_queue *queue) {
    const size_t rows = regions->count;
    int64_t *memory = sk_allocate(rows * COLUMNS, sizeof *memory);
    if (!memory) return SKERRY_ERROR_MEMORY;
    void *targets[COLUMNS], *copies[COLUMNS];
    memcpy(targets, (char *)&columns->table + FIRST_COLUMN, sizeof targets);
    for (int i = 0; i < COLUMNS; i++) copies[i] = memory + i * rows;
    memcpy((char *)&columns->table + FIRST_COLUMN, copies, sizeof copies);
    put_rows(plan, regions, columns);

    const int owner =
        plan->request->location - SKERRY_CUDA(0); // another GPU may have done the work
    skerry_status status = SKERRY_OK;
    for (int i = 0; i < COLUMNS && !status; i++) {
        const size_t size = copies[i] == columns->table.value            ? plan->settings.input_size
                            : copies[i] == columns->table.touches_border ? sizeof(bool)
                                                                         : sizeof *memory;
        if (!targets[i]) continue;
        status = queue->gpu == owner ? sk_queue_copy(queue, targets[i], copies[i], rows * size)
                                     : sk_copy_and_wait(owner, targets[i], copies[i], rows * size);
    }
    free(memory);
    return status;
}

skerry_status sk_fill_table(const sk_plan *plan, sk_regions *regions, int64_t *counts,
                            const sk_queue *queue) {
    if (plan->request->measuring->unconnected) merge_by_value(plan, regions, counts);
    sk_columns columns;
    SK_TRY(sk_reserve_table(plan->request, regions->count, &columns));
    if (plan->request->location != SKERRY_HOST) return upload_rows(plan, regions, &columns, queue);
    put_rows(plan, regions, &columns);
    return SKERRY_OK;
}
