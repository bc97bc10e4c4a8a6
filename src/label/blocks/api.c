// The public calls that read a block's pixels.
#include "core/array.h"
#include "core/context.h"
#include "core/status.h"
#include "label/blocks/block.h"
#include "label/run.h"

#define REFUSE(...) return sk_fail(SKERRY_ERROR_ARGUMENT, __VA_ARGS__)

typedef struct {
    sk_request request;
    skerry_table unused; // makes the request one that measures
    sk_frame frame;
    sk_box box;
    size_t memory_limit;
    const sk_header *numbering; // NULL for the first pass
    skerry_packet made[2];
} call;

static skerry_status check_place(const skerry_block *block, sk_box *box) {
    const skerry_array *image = &block->image;
    if (!block->origin || !block->whole_shape) REFUSE("origin or whole_shape is a null pointer");
    *box = (sk_box){.end = {1, 1, 1}};
    int64_t pixels = 1;
    for (int axis = 0; axis < image->ndim; axis++) {
        const int64_t origin = block->origin[axis], whole = block->whole_shape[axis];
        if (origin < 0 || whole < image->shape[axis] || origin > whole - image->shape[axis])
            REFUSE("the block does not lie within the whole shape along axis %d", axis);
        if (__builtin_mul_overflow(pixels, whole, &pixels) || pixels > SK_MAX_PIXELS)
            REFUSE("the whole image has more than 2^42 elements, which is the limit");
        box->first[3 - image->ndim + axis] = origin;
        box->end[3 - image->ndim + axis] = origin + image->shape[axis];
    }
    if (!sk_element_count(image)) REFUSE("the block is empty: leave it out");
    return SKERRY_OK;
}

static skerry_status check_call(call *self, const skerry_context *context,
                                const skerry_block *block, const skerry_array *labels,
                                const skerry_measure_options *options) {
    static const skerry_measure_options defaults;
    if (!options) options = &defaults;
    SK_TRY(sk_check_call(context, &options->label.execution));
    if (!block) REFUSE("block is a null pointer");
    SK_TRY(sk_check_reserved(block->reserved, sizeof block->reserved));
    if ((options->label.ndim && options->label.ndim != block->image.ndim) || block->image.indirect)
        REFUSE("a block is part of one image, not a batch");
    if (options->label.numbering) REFUSE("blocks cannot be numbered by first pixel");
    self->request = (sk_request){.images = &block->image,
                                 .outputs = labels,
                                 .intensities = block->measured ? options->intensities : NULL,
                                 .count = 1,
                                 .options = &options->label,
                                 .measuring = block->measured ? options : NULL,
                                 .table = block->measured ? &self->unused : NULL,
                                 .action = labels ? SK_WRITE_LABELS : SK_WRITE_NOTHING};
    SK_TRY(sk_check_request(&self->request));
    SK_TRY(check_place(block, &self->box));
    self->memory_limit = block->memory_limit;
    self->frame = sk_make_frame(&self->request, block->image.ndim, block->whole_shape);
    return SKERRY_OK;
}

static skerry_status run_pass(void *state, skerry_context *context, const sk_queue *queue,
                              const skerry_array *const arrays[SK_LISTS]) {
    call *self = state;
    const sk_block block = {
        {context, queue, sk_thread_count(context, &self->request.options->execution)},
        &self->frame,
        self->box,
        arrays[SK_IMAGES],
        arrays[SK_OUTPUTS],
        arrays[SK_INTENSITIES],
        self->numbering ? 0 : self->memory_limit};
    if (queue) SK_TRY(sk_refuse_capture(queue, "waits for a block's faces"));
    return self->numbering ? sk_finish_block(&block, self->numbering, self->made)
                           : sk_summarise_block(&block, self->made);
}

skerry_status skerry_block_summarise(skerry_context *context, const skerry_block *block,
                                     skerry_packet *summary,
                                     const skerry_measure_options *options) {
    call self = {0};
    if (!summary) REFUSE("summary is a null pointer");
    SK_TRY(check_call(&self, context, block, NULL, options));
    const skerry_status status = sk_run_placed(context, &self.request, run_pass, &self);
    return sk_packet_deliver(status, self.made, summary, NULL);
}

skerry_status skerry_block_finish(skerry_context *context, const skerry_block *block,
                                  const skerry_packet *numbering, const skerry_array *labels,
                                  skerry_packet *rows, const skerry_measure_options *options) {
    call self = {0};
    SK_TRY(check_call(&self, context, block, labels, options));
    if (rows && !block->measured) REFUSE("rows are only for blocks that are measured");
    SK_TRY(sk_packet_open(numbering, SK_NUMBERING, &self.numbering));
    SK_TRY(sk_check_count(&(sk_plan){&self.request}, 0, self.numbering->total));
    const skerry_status status = sk_run_placed(context, &self.request, run_pass, &self);
    return sk_packet_deliver(status, self.made, rows, NULL);
}
