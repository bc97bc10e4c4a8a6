// Fills a table from regions in host memory.
#include "core/interrupt.h"
#include "core/memory.h"
#include "core/sort.h"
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

// Appends one region for each value among an image's, whose keys are sorted. Integer values are
// their own labels.
static skerry_status merge_image(const sk_settings *settings, void *regions, const sk_keyed *sorted,
                                 size_t count, sk_regions *merged) {
    const size_t earlier = merged->count;
    for (size_t first = 0, next; first < count; first = next) {
        sk_region *total = sk_region_at(merged->data, settings, merged->count);
        memcpy(total, sk_region_at(regions, settings, sorted[first].index),
               sk_region_size(settings));
        SK_TRY(sk_check_interrupt_at(first));
        for (next = first + 1; next < count && sorted[next].key == sorted[first].key; next++) {
            SK_TRY(sk_check_interrupt_at(next));
            sk_merge_regions(total, sk_region_at(regions, settings, sorted[next].index), settings);
        }
        if (total->pixels < settings->least_row) continue;
        const bool is_own_label = settings->by_value && !settings->rule.infinity;
        merged->count++;
        total->label =
            is_own_label ? sorted[first].key - settings->rule.sign : merged->count - earlier;
    }
    return SKERRY_OK;
}

static skerry_status merge_images(const sk_plan *plan, const sk_regions *regions, sk_keyed *keys,
                                  sk_regions *merged, int64_t *counts) {
    const sk_settings *settings = &plan->settings;
    size_t next = 0;
    for (int64_t image = 0; image < plan->request->image_count; image++) {
        size_t count = 0;
        for (; next < regions->count; next++) {
            SK_TRY(sk_check_interrupt_at(next));
            const sk_region *region = sk_region_at(regions->data, settings, next);
            if ((int64_t)region->image != image) break;
            const uint64_t order = sk_order(&settings->rule, region->value, settings->input_size);
            keys[count++] = (sk_keyed){settings->by_value ? order : 0, next};
        }
        const size_t earlier = merged->count;
        SK_TRY(sk_sort_by_key(keys, count));
        SK_TRY(merge_image(settings, regions->data, keys, count, merged));
        if (counts) counts[image] = (int64_t)(merged->count - earlier);
    }
    return SKERRY_OK;
}

// Leaves one region for each value of each image, if that is large enough.
static skerry_status merge_by_value(const sk_plan *plan, sk_regions *regions, int64_t *counts) {
    sk_keyed *keys = sk_allocate(regions->count, sizeof *keys);
    sk_regions merged = {sk_allocate(regions->count, sk_region_size(&plan->settings))};
    const skerry_status status = keys && merged.data
                                     ? merge_images(plan, regions, keys, &merged, counts)
                                     : SKERRY_ERROR_MEMORY;
    free(keys);
    free(regions->data);
    *regions = merged;
    return status;
}

static skerry_status put_rows(const sk_plan *plan, const sk_regions *regions,
                              const sk_columns *columns) {
    const sk_stack *stack = plan->stacks;
    for (size_t row = 0; row < regions->count; row++) {
        SK_TRY(sk_check_interrupt_at(row));
        const sk_region *region = sk_region_at(regions->data, &plan->settings, row);
        while ((int64_t)region->image >= stack->first_image + stack->count) stack++;
        sk_put_row(columns, row, region, stack, &plan->settings);
    }
    return SKERRY_OK;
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
    skerry_status status = put_rows(plan, regions, columns);

    const int owner =
        plan->request->location - SKERRY_CUDA(0); // another GPU may have done the work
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
    if (plan->request->measuring->unconnected) SK_TRY(merge_by_value(plan, regions, counts));
    sk_columns columns;
    SK_TRY(sk_reserve_table(plan->request, regions->count, &columns));
    if (plan->request->location != SKERRY_HOST) return upload_rows(plan, regions, &columns, queue);
    return put_rows(plan, regions, &columns);
}
