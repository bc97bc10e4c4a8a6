// The public calls that read a block's pixels.
#include "blocks/block.h"
#include "core/array.h"
#include "core/context.h"
#include "core/interrupt.h"
#include "core/status.h"
#include "image/place.h"
#include "ops/label/steps.h"
#include "ops/operations.h"
#include "runs/options.h"

typedef struct {
    sk_frame frame;
    sk_box box;
    size_t memory_limit;
    const sk_header *numbering; // NULL for the first pass
    skerry_packet made;
} pass;

static skerry_status check_place(const skerry_block *block, sk_box *box) {
    const skerry_array *image = &block->image;
    if (!block->origin || !block->whole_shape) SK_REFUSE("origin or whole_shape is a null pointer");
    *box = (sk_box){.end = {1, 1, 1}};
    int64_t pixels = 1;
    for (int axis = 0; axis < image->ndim; axis++) {
        const int64_t origin = block->origin[axis], whole = block->whole_shape[axis];
        if (origin < 0 || whole < image->shape[axis] || origin > whole - image->shape[axis])
            SK_REFUSE("the block does not lie within the whole shape along axis %d", axis);
        if (__builtin_mul_overflow(pixels, whole, &pixels) || pixels > SK_MAX_PIXELS)
            SK_REFUSE("the whole image has more than 2^42 elements, which is the limit");
        box->first[3 - image->ndim + axis] = origin;
        box->end[3 - image->ndim + axis] = origin + image->shape[axis];
    }
    if (!sk_element_count(image)) SK_REFUSE("the block is empty: leave it out");
    return SKERRY_OK;
}

static skerry_status run_placed(void *state, const sk_site *site, const sk_operands *operands) {
    pass *self = state;
    sk_block block = {*site,
                      &self->frame,
                      self->box,
                      operands->lists[SK_INPUT],
                      operands->lists[SK_OUTPUT],
                      operands->lists[SK_INTENSITY],
                      self->numbering ? 0 : self->memory_limit};
    block.site.threads =
        sk_thread_count(site->context, &(skerry_execution){.threads = site->threads});
    block.site.workspace = NULL;
    if (site->queue) SK_TRY(sk_refuse_capture(site->queue, "waits for a block's faces"));
    return sk_pass_over_block(&block, self->numbering, &self->made);
}

// A block is checked and placed as a call on it alone would be. Its counts and its table come
// later.
static skerry_status run_pass(skerry_context *context, const skerry_block *block,
                              const skerry_packet *numbering, const skerry_array *labels,
                              skerry_packet *result, const skerry_measure_options *options) {
    if (!block) SK_REFUSE("block is a null pointer");
    const skerry_call call = {
        block->measured ? &sk_measure_operation.about : &sk_label_operation.about,
        options,
        1,
        {&block->image, labels, options && block->measured ? options->intensities : NULL}};
    sk_request request = SK_REQUEST(&call);
    request.results_to_come = true;
    SK_TRY(sk_check_call(context, &request.options->execution));
    SK_TRY(sk_check_reserved(block->reserved, sizeof block->reserved));
    if ((request.operands.ndim && request.operands.ndim != block->image.ndim) ||
        block->image.indirect)
        SK_REFUSE("a block is part of one image, not a batch");
    if (options && options->label.numbering) SK_REFUSE("blocks cannot be numbered by first pixel");
    SK_TRY(sk_check_request(&request));
    if (sk_needs_whole_images(&request))
        SK_REFUSE("split, fill_holes, keep, values, channels, and columns of outlines, spread or "
                  "medians do not work in blocks");
    pass self = {.memory_limit = block->memory_limit};
    SK_TRY(check_place(block, &self.box));
    self.frame = sk_make_frame(&request, block->image.ndim, block->whole_shape);
    if (numbering) {
        SK_TRY(sk_packet_open(numbering, SK_NUMBERING, &self.numbering));
        SK_TRY(sk_check_count(&request, 0, self.numbering->total));
    }
    sk_watch watch;
    sk_watch_begin(&watch, &request.options->execution);
    const skerry_status status =
        sk_watch_end(&watch, sk_run_placed(context, &request, run_placed, &self));
    return sk_packet_deliver(status, &self.made, result);
}

skerry_status skerry_block_summarise(skerry_context *context, const skerry_block *block,
                                     skerry_packet *summary,
                                     const skerry_measure_options *options) {
    if (!summary) SK_REFUSE("summary is a null pointer");
    return run_pass(context, block, NULL, NULL, summary, options);
}

skerry_status skerry_block_finish(skerry_context *context, const skerry_block *block,
                                  const skerry_packet *numbering, const skerry_array *labels,
                                  skerry_packet *rows, const skerry_measure_options *options) {
    if (!numbering) SK_REFUSE("numbering is a null pointer");
    if (rows && block && !block->measured) SK_REFUSE("rows are only for blocks that are measured");
    return run_pass(context, block, numbering, labels, rows, options);
}
