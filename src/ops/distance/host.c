// The distance transform on the CPU: its scratch, and its strips for the threads.
#include "core/context.h"
#include "core/interrupt.h"
#include "core/scratch.h"
#include "core/status.h"
#include "ops/distance/distance.h"
#include "ops/distance/strips.h"

typedef struct {
    sk_field field;
    sk_strip_sweep *sweep_strip;
    sk_sweep sweep;
    int64_t strips_a_row, strips, strips_a_task;
    char *buffers;
    size_t buffer_size;
    int buffer_count;
} transform;

// In a volume, the buffers stay small beside the planes' costs.
static size_t lay_out(transform *all, const sk_distancing *asked, const sk_image_batch *batch,
                      int threads, void *memory) {
    sk_carver space = {(uintptr_t)memory, 0, 64};
    all->field = sk_lay_out_field(asked, batch, &space);
    all->strips_a_row = SK_CEIL_DIV(batch->width, SK_STRIP);
    const int64_t useful =
        batch->depth == 1 ? all->strips_a_row : SK_CEIL_DIV(batch->depth * all->strips_a_row, 8);
    all->buffer_count = (int)SK_MIN(threads, useful);
    all->buffer_size = SK_ROUND_UP(batch->height * SK_MIN(batch->width, SK_STRIP) *
                                           sk_cost_size(&all->field.metric) +
                                       SK_SPARE_BYTES,
                                   64);
    all->buffers = sk_carve(&space, all->buffer_count * all->buffer_size);
    return space.used;
}

size_t sk_distance_host_bytes(const sk_distancing *asked, const sk_image_batch *batch,
                              int threads) {
    transform all;
    return lay_out(&all, asked, batch, threads, NULL);
}

static void sweep_strips(void *argument, size_t index, int worker) {
    const transform *all = argument;
    const int64_t first = (int64_t)index * all->strips_a_task;
    const bool in_planes = all->sweep.axis == SK_Y;
    if (index && sk_check_interrupt()) return;
    for (int64_t strip = first; strip < SK_MIN(first + all->strips_a_task, all->strips); strip++) {
        sk_pixel corner = {0};
        corner.at[in_planes ? SK_Z : SK_Y] = (int32_t)(strip / all->strips_a_row);
        corner.at[SK_X] = (int32_t)(strip % all->strips_a_row * SK_STRIP);
        all->sweep_strip(&all->field, &all->sweep, corner,
                         in_planes ? all->buffers + worker * all->buffer_size : NULL);
    }
}

static skerry_status sweep(const sk_host_task *task, transform *all, int axis, int threads) {
    const sk_image_batch *batch = &all->field.batch;
    all->sweep = sk_sweep_along(&all->field, axis);
    all->strips = all->strips_a_row * (axis == SK_Y ? batch->depth : batch->height);
    all->strips_a_task = sk_image_tuning.strip_pixels / 4 / SK_STRIP / all->sweep.length + 1;
    sk_pool_run(&task->context->pool, threads, SK_CEIL_DIV(all->strips, all->strips_a_task),
                sweep_strips, all);
    return sk_check_interrupt();
}

skerry_status sk_transform_on_host(const sk_host_task *task, const sk_distancing *asked,
                                   const sk_image_batch *batch, void *memory, bool *several) {
    transform all;
    lay_out(&all, asked, batch, task->threads, memory);
    all.sweep_strip = SK_CHOOSE_VARIANT(sk_sweep_strip, task->context->isa, all.field.metric.wide);
    SK_TRY(sk_pack_field(task, &all.field, several));
    SK_TRY(sweep(task, &all, SK_Y, all.buffer_count));
    if (batch->depth == 1) return SKERRY_OK;
    memset((char *)all.field.plane_costs + sk_image_pixels(batch) * sk_cost_size(&all.field.metric),
           0, SK_SPARE_BYTES);
    return sweep(task, &all, SK_Z, task->threads);
}

skerry_status sk_distance_on_host(sk_host_task *task) {
    const sk_image_batch image = sk_image_of(task->batch, task->image);
    sk_scratch *scratch = &task->scratch[SK_OUTER_SCRATCH];
    bool several;
    SK_TRY(sk_scratch_borrow(scratch,
                             sk_distance_host_bytes(task->parameters, &image, task->threads)));
    return sk_transform_on_host(task, task->parameters, &image, scratch->data, &several);
}
