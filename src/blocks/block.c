// Summarises a block, or gives it the whole image's labels.
//
// Both passes start alike. Labelling again costs less than keeping the labels in between would.
#include "blocks/block.h"

#include "core/array.h"
#include "core/status.h"

#include <stdlib.h>

static skerry_status write_labels(const sk_local_labels *self, const uint64_t *verdicts) {
    const sk_block *block = self->block;
    sk_renumber_job job = {self->labels.data,
                           verdicts,
                           block->output->data,
                           sk_box_pixels(&block->box),
                           sk_box_length(&block->box, 1),
                           sk_box_length(&block->box, 2),
                           .size = (uint32_t)skerry_type_size(block->output->type)};
    sk_three_strides(block->output, job.strides);
    if (sk_is_contiguous(block->output)) {
        job.width = job.pixels;
        job.strides[2] = job.size;
    }
    return sk_renumber(&block->site, job, self->set.count + 1);
}

static skerry_status write_rows(const sk_fragment_set *set, const sk_header *numbering,
                                const uint64_t *verdicts, skerry_packet *rows) {
    sk_header header = {.kind = SK_ROWS, .frame = *set->frame, .subject = numbering->subject};
    header.bytes[SK_REGIONS] = sk_copy_owned(set, numbering, verdicts, 0, NULL);
    SK_TRY(sk_packet_create(rows, &header));
    sk_copy_owned(set, numbering, verdicts, 0, sk_section(rows->data, SK_REGIONS));
    sk_packet_seal(rows->data);
    return SKERRY_OK;
}

static skerry_status finish(sk_local_labels *self, const sk_header *numbering,
                            skerry_packet *rows) {
    skerry_packet summary;
    SK_TRY(sk_label_locally(self, &summary));
    const uint64_t print = ((const sk_header *)summary.data)->subject.print;
    skerry_packet_free(&summary);
    if (print != numbering->subject.print)
        SK_REFUSE("the block is not the one that was summarised for this numbering: its "
                  "pixels, its place or the options have changed");
    uint64_t *verdicts = sk_allocate(self->set.count + 1, sizeof *verdicts);
    if (!verdicts) return SKERRY_ERROR_MEMORY;
    sk_pass_verdicts(&self->set, numbering, verdicts + 1);
    skerry_status status = self->block->output ? write_labels(self, verdicts) : SKERRY_OK;
    if (!status && self->block->frame->measured)
        status = write_rows(&self->set, numbering, verdicts + 1, rows);
    free(verdicts);
    return status;
}

skerry_status sk_pass_over_block(const sk_block *block, const sk_header *numbering,
                                 skerry_packet *result) {
    sk_local_labels self = {block};
    skerry_packet made = {0};
    const skerry_status status =
        numbering ? finish(&self, numbering, &made) : sk_label_locally(&self, &made);
    return sk_packet_deliver(sk_release_local_labels(&self, status), &made, result);
}
