// Moves regions between coordinate systems, and puts blocks' rows together.
#include "label/blocks/rows.h"

#include "core/interrupt.h"
#include "core/memory.h"
#include "core/status.h"

#include <stdlib.h>
#include <string.h>

// Axis n of a moved region is axis from[n] of the old one, plus origin[n].
typedef struct {
    int from[3];
    int64_t origin[3];
} move;

static int product_index(int a, int b) { return a == b ? a : 2 + a + b; }

static sk_sum as_sum(sk_u128 value) { return (sk_sum){(sk_u64)value, (sk_u64)(value >> 64)}; }

static void move_products(sk_region *region, const move *by) {
    const sk_extras old = *sk_extras_of(region);
    for (int a = 0; a < 3; a++)
        for (int b = a; b < 3; b++) {
            const sk_u128 origin_a = by->origin[a], origin_b = by->origin[b];
            sk_extras_of(region)->products[product_index(a, b)] =
                as_sum(sk_sum_value(old.products[product_index(by->from[a], by->from[b])]) +
                       origin_a * sk_sum_value(region->sums[by->from[b]]) +
                       origin_b * sk_sum_value(region->sums[by->from[a]]) +
                       origin_a * origin_b * region->pixels);
        }
}

static void move_region(sk_region *region, const move *by, const sk_settings *settings) {
    if (settings->moments) move_products(region, by);
    const sk_region old = *region;
    for (int axis = 0; axis < 3; axis++) {
        const int from = by->from[axis];
        region->not_first[axis] = old.not_first[from] - by->origin[axis];
        region->end[axis] = old.end[from] + by->origin[axis];
        region->sums[axis] =
            as_sum(sk_sum_value(old.sums[from]) + (sk_u128)by->origin[axis] * old.pixels);
    }
}

// The axes that pad the frame stand for those that pad the stack.
static move from_stack(const sk_frame *frame, const sk_stack *stack) {
    move by = {{0}};
    unsigned unused = 7;
    for (int axis = 2; axis >= 0; axis--) {
        const int own = axis - (3 - frame->ndim);
        by.from[axis] = own >= 0 ? stack->axes[own] - SK_Z : __builtin_ctz(unused);
        unused &= ~(1u << by.from[axis]);
    }
    return by;
}

void sk_regions_to_frame(const sk_regions *regions, const sk_frame *frame, const sk_stack *stack,
                         const sk_box *box) {
    move by = from_stack(frame, stack);
    memcpy(by.origin, box->first, sizeof by.origin);
    for (size_t i = 0; i < regions->count; i++)
        move_region(sk_region_at(regions->data, &frame->settings, i), &by, &frame->settings);
}

static int compare_labels(const void *left, const void *right) {
    const sk_region *a = left, *b = right;
    return (a->label > b->label) - (a->label < b->label);
}

static bool labels_rise(char *regions, size_t count, size_t size) {
    for (size_t i = 1; i < count; i++)
        if (compare_labels(regions + (i - 1) * size, regions + i * size) >= 0) return false;
    return true;
}

skerry_status sk_gather_rows(const skerry_packet *packets, size_t count, const sk_stack *stack,
                             int64_t image, sk_regions *to) {
    const sk_frame *frame = &((const sk_header *)packets->data)->frame;
    const size_t size = sk_region_size(&frame->settings);
    char *const first = (char *)to->data + to->count * size, *end = first;
    for (size_t i = 0; i < count; i++) {
        const sk_header *rows = packets[i].data;
        end = mempcpy(end, sk_section(rows, SK_REGIONS), rows->bytes[SK_REGIONS]);
    }
    const size_t rows = (end - first) / size;
    if (!labels_rise(first, rows, size)) qsort(first, rows, size, compare_labels);
    if (!labels_rise(first, rows, size))
        return sk_fail(SKERRY_ERROR_ARGUMENT, "the rows of one block were given twice");

    const move to_frame = from_stack(frame, stack);
    move back = {{0}};
    for (int axis = 0; axis < 3; axis++) back.from[to_frame.from[axis]] = axis;
    for (char *region = first; region < end; region += size) {
        move_region((sk_region *)region, &back, &frame->settings);
        ((sk_region *)region)->image = image;
    }
    to->count += rows;
    return SKERRY_OK;
}

static skerry_status open_rows(const skerry_packet *packets, size_t count, const sk_frame **frame,
                               size_t *bytes) {
    if (!count || !packets) return sk_fail(SKERRY_ERROR_ARGUMENT, "there are no packets of rows");
    for (size_t i = 0; i < count; i++) {
        const sk_header *rows;
        SK_TRY(sk_packet_open(&packets[i], SK_ROWS, &rows));
        if (i && rows->frame.signature != (*frame)->signature)
            return sk_fail(SKERRY_ERROR_ARGUMENT,
                           "the rows differ in their options or whole shape");
        *frame = &rows->frame;
        *bytes += rows->bytes[SK_REGIONS];
    }
    return SKERRY_OK;
}

skerry_status skerry_block_table(const skerry_packet *rows, size_t count, skerry_table *table,
                                 const skerry_measure_options *options) {
    static const skerry_measure_options defaults;
    const sk_frame *frame = NULL;
    size_t bytes = 0;
    if (!options) options = &defaults;
    SK_TRY(sk_check_table(table, options));
    SK_TRY(open_rows(rows, count, &frame, &bytes));
    if (options->unconnected ? frame->settings.min_size : frame->settings.least_row)
        return sk_fail(SKERRY_ERROR_ARGUMENT,
                       "with min_size, unconnected must be the same in every step");

    const skerry_array whole = {NULL, frame->type, frame->ndim, frame->shape + 3 - frame->ndim};
    const skerry_label_options labelling = {.wrap = frame->wrap >> (3 - frame->ndim)};
    const sk_request request = {.images = &whole,
                                .count = 1,
                                .options = &labelling,
                                .measuring = options,
                                .table = table,
                                .settings = frame->settings,
                                .ndim = frame->ndim,
                                .image_count = 1};
    sk_plan plan;
    SK_TRY(sk_plan_create(&plan, &request, &whole, NULL, NULL));
    sk_regions regions = {sk_allocate(bytes, 1)};
    sk_watch watch;
    sk_watch_begin(&watch, &options->label.execution);
    skerry_status status =
        regions.data ? sk_gather_rows(rows, count, plan.stacks, 0, &regions) : SKERRY_ERROR_MEMORY;
    if (!status) status = sk_fill_table(&plan, &regions, NULL, NULL);
    free(regions.data);
    sk_plan_destroy(&plan);
    return sk_watch_end(&watch, status);
}
