// Moves regions between coordinate systems, and puts blocks' rows together.
#include "blocks/rows.h"

#include "core/interrupt.h"
#include "core/memory.h"
#include "core/status.h"
#include "table/table.h"

#include <stdlib.h>
#include <string.h>

// The axes that pad the frame stand for those that pad the batch.
static sk_translation from_batch(const sk_frame *frame, const sk_image_batch *batch) {
    sk_translation by = {{0}};
    unsigned unused = 7;
    for (int axis = 2; axis >= 0; axis--) {
        const int own = axis - (3 - frame->ndim);
        by.from[axis] = own >= 0 ? batch->axes[own] - SK_Z : __builtin_ctz(unused);
        unused &= ~(1u << by.from[axis]);
    }
    return by;
}

void sk_regions_to_frame(const sk_records *regions, const sk_frame *frame,
                         const sk_image_batch *batch, const sk_box *box) {
    sk_translation by = from_batch(frame, batch);
    memcpy(by.origin, box->first, sizeof by.origin);
    for (size_t i = 0; i < regions->count; i++)
        sk_translate_region(sk_region_at(regions->data, &frame->measuring.summing, i), &by,
                            &frame->measuring.summing);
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

skerry_status sk_gather_rows(const skerry_packet *packets, size_t count,
                             const sk_image_batch *batch, int64_t image, sk_records *to) {
    const sk_frame *frame = &((const sk_header *)packets->data)->frame;
    const size_t size = sk_region_size(&frame->measuring.summing);
    char *const first = (char *)to->data + to->count * size, *end = first;
    for (size_t i = 0; i < count; i++) {
        const sk_header *rows = packets[i].data;
        memcpy(end, sk_section(rows, SK_REGIONS), rows->bytes[SK_REGIONS]);
        end += rows->bytes[SK_REGIONS];
    }
    const size_t rows = (end - first) / size;
    if (!labels_rise(first, rows, size)) qsort(first, rows, size, compare_labels);
    if (!labels_rise(first, rows, size)) SK_REFUSE("the rows of one block were given twice");

    const sk_translation to_frame = from_batch(frame, batch);
    sk_translation back = {{0}};
    for (int axis = 0; axis < 3; axis++) back.from[to_frame.from[axis]] = axis;
    for (char *region = first; region < end; region += size) {
        sk_translate_region((sk_region *)region, &back, &frame->measuring.summing);
        ((sk_region *)region)->image = image;
    }
    to->count += rows;
    return SKERRY_OK;
}

static skerry_status open_rows(const skerry_packet *packets, size_t count, const sk_frame **frame,
                               size_t *bytes) {
    if (!count || !packets) SK_REFUSE("there are no packets of rows");
    for (size_t i = 0; i < count; i++) {
        const sk_header *rows;
        SK_TRY(sk_packet_open(&packets[i], SK_ROWS, &rows));
        if (i && rows->frame.signature != (*frame)->signature)
            SK_REFUSE("the rows differ in their options or whole shape");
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
    if (!table) SK_REFUSE("table is a null pointer");
    SK_TRY(open_rows(rows, count, &frame, &bytes));
    sk_measuring measuring = frame->measuring;
    SK_TRY(sk_check_table(table, options, &measuring));
    if (options->unconnected ? frame->labelling.choice.min_size : measuring.least_row)
        SK_REFUSE("with min_size, unconnected must be the same in every step");

    const skerry_array whole = {NULL, frame->type, frame->ndim, frame->shape + 3 - frame->ndim};
    sk_plan plan;
    SK_TRY(sk_plan_create(&plan,
                          &(sk_operands){{&whole}, 1, .wrap = frame->wrap >> (3 - frame->ndim)}));
    sk_records regions = {sk_allocate(bytes, 1)};
    sk_watch watch;
    sk_watch_begin(&watch, &options->label.execution);
    skerry_status status =
        regions.data ? sk_gather_rows(rows, count, plan.batches, 0, &regions) : SKERRY_ERROR_MEMORY;
    if (!status)
        status = sk_fill_table(table, SKERRY_HOST, &measuring, &plan, &regions, NULL, NULL);
    free(regions.data);
    sk_plan_destroy(&plan);
    return sk_watch_end(&watch, status);
}
