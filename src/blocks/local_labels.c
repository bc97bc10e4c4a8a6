// Labels a block on its own, and lists its fragments and faces, within any limit on memory.
#include "blocks/local_labels.h"

#include "blocks/faces.h"
#include "blocks/rows.h"
#include "core/array.h"
#include "core/status.h"
#include "device/memory.h"

#include <stdlib.h>

// Upper bounds on host memory, through all steps. A pixel has its own label and the back end's
// scratch. A fragment is in the set, the summary, and a dictionary or a row of the table.
enum { PIXEL_BYTES = 4 + 7, FRAGMENT_BYTES = 3 * sizeof(sk_fragment) + 48, REGION_COPIES = 3 };

static skerry_status charge(sk_local_labels *self, double bytes) {
    const size_t limit = self->block->memory_limit;
    self->charged += bytes;
    if (!limit || self->charged <= (double)limit) return SKERRY_OK;
    return sk_fail(SKERRY_ERROR_MEMORY, "the block needs at least %.0f bytes, and its limit is %zu",
                   self->charged, limit);
}

static bool needs_regions(const sk_frame *frame) {
    return frame->measured || sk_is_choosy(&frame->labelling.choice);
}

static double bytes_for_fragments(const sk_frame *frame, int64_t count) {
    const size_t copies = frame->measured ? REGION_COPIES : needs_regions(frame);
    return (double)count *
           (double)(FRAGMENT_BYTES + copies * sk_region_size(&frame->measuring.summing));
}

static skerry_status find_room_for_labels(sk_local_labels *self) {
    const sk_block *block = self->block;
    const skerry_array *image = block->image, *output = block->output;
    skerry_array *labels = &self->labels;
    *labels = (skerry_array){NULL, SKERRY_UINT32, image->ndim, image->shape, NULL, image->location};
    if (output && skerry_type_size(output->type) == sizeof(uint32_t) && sk_is_contiguous(output) &&
        sk_is_aligned(output)) {
        labels->data = output->data;
    } else if (block->site.queue) {
        SK_TRY(sk_queue_allocate(block->site.queue, sk_array_bytes(labels), &self->on_gpu));
        labels->data = self->on_gpu;
    } else {
        SK_TRY(sk_scratch_reserve(&self->on_host, sk_array_bytes(labels)));
        labels->data = self->on_host.data;
    }
    return SKERRY_OK;
}

// Sizes are judged only once components are whole, and an axis wraps only if the block spans it.
static skerry_status label_alone(sk_local_labels *self, bool writes, int64_t *count) {
    const sk_block *block = self->block;
    const sk_frame *frame = block->frame;
    sk_operands operands = {{block->image, writes ? &self->labels : NULL, block->intensity}, 1};
    for (int axis = 0; axis < 3; axis++)
        if (sk_box_spans(frame, &block->box, axis)) operands.wrap |= frame->wrap & 1u << axis;
    operands.wrap >>= 3 - frame->ndim;
    sk_components wanted = {frame->labelling, .measures = writes && needs_regions(frame),
                            .measuring.summing = frame->measuring.summing};
    wanted.labelling.choice = (sk_choice){0};
    wanted.labelling.output_size = writes ? sizeof(uint32_t) : 0;
    sk_records regions = {0};
    sk_results results = {count, wanted.measures ? &regions : NULL,
                          .record_size = sk_region_size(&wanted.measuring.summing),
                          .count_limit = UINT32_MAX, .safe_pixels = UINT32_MAX};
    sk_plan plan;
    SK_TRY(sk_plan_create(&plan, &operands));
    const skerry_status status =
        sk_run_plan(&block->site, &sk_label_backends, &wanted, &plan, &results);
    self->set.regions = regions.data;
    if (!status && frame->measured) sk_regions_to_frame(&regions, frame, plan.batches, &block->box);
    sk_plan_destroy(&plan);
    return status == SKERRY_ERROR_OVERFLOW
               ? sk_fail(SKERRY_ERROR_MEMORY, "a block has 2^32 components or more")
               : status;
}

// Labels first appear in rising order, so a line starts those above the earlier lines' greatest.
static skerry_status list_fragments(sk_local_labels *self) {
    sk_fragment_set *set = &self->set;
    const sk_labelling *labelling = &set->frame->labelling;
    const int64_t lines = sk_line_count(set->frame, &set->box);
    uint32_t *peaks = sk_allocate(lines, sizeof *peaks);
    if (!peaks) return SKERRY_ERROR_MEMORY;
    const sk_peaks_job job = {self->labels.data, lines - 1, sk_box_pixels(&set->box) / lines,
                              peaks};
    const skerry_status status =
        lines > 1 && set->count ? sk_find_peaks(&self->block->site, job) : SKERRY_OK;
    peaks[lines - 1] = (uint32_t)set->count;
    uint32_t next = 0;
    for (int64_t line = 0; !status && line < lines; line++) {
        if (peaks[line] <= next) continue;
        for (uint64_t first = sk_line_start(set->frame, &set->box, line); next < peaks[line];
             next++)
            set->fragments[next] = (sk_fragment){first++, .root = next};
    }
    free(peaks);
    for (size_t i = 0; set->regions && i < set->count; i++) {
        const sk_region *region = sk_region_at(set->regions, &set->frame->measuring.summing, i);
        set->fragments[i].area = region->pixels;
        set->fragments[i].key = sk_key_of(labelling, region->value);
    }
    return status;
}

static skerry_status read_face(sk_local_labels *self, int face) {
    const sk_block *block = self->block;
    sk_fragment_set *set = &self->set;
    sk_plane labels = sk_plane_of(&self->labels, &block->box, face);
    sk_plane values = sk_plane_of(block->image, &block->box, face);
    void *copies[2] = {NULL};
    skerry_status status = sk_fetch_plane(&block->site, &labels, &copies[0]);
    if (!status && block->frame->labelling.by_value)
        status = sk_fetch_plane(&block->site, &values, &copies[1]);
    if (!status) {
        const size_t count = sk_count_runs(&labels);
        status = charge(self, 2.0 * (double)(count * sizeof(sk_face_run)));
        if (!status && !(set->runs[face] = sk_allocate(count, sizeof(sk_face_run))))
            status = SKERRY_ERROR_MEMORY;
    }
    if (!status) sk_list_runs(set, face, &labels, &values);
    free(copies[0]);
    free(copies[1]);
    return status;
}

// The back end allocates regions as soon as it has counted them, so a limit may need a count first.
static skerry_status label_within_limit(sk_local_labels *self, int64_t *count) {
    const sk_block *block = self->block;
    const int64_t pixels = sk_box_pixels(&block->box);
    const sk_labelling *labelling = &block->frame->labelling;
    if (labelling->rule.infinity || (labelling->rule.is_bool && labelling->by_value) ||
        !sk_is_contiguous(block->image)) // the back end may copy those
        SK_TRY(charge(self, (double)sk_array_bytes(block->image)));
    SK_TRY(
        charge(self, (double)pixels * PIXEL_BYTES +
                         (double)sk_line_count(block->frame, &block->box) * 2 * sizeof(sk_line)));
    const bool counts_first =
        block->memory_limit && needs_regions(block->frame) &&
        self->charged + bytes_for_fragments(block->frame, pixels) > (double)block->memory_limit;
    SK_TRY(find_room_for_labels(self));
    SK_TRY(label_alone(self, !counts_first, count));
    SK_TRY(charge(self, bytes_for_fragments(block->frame, *count)));
    return counts_first ? label_alone(self, true, count) : SKERRY_OK;
}

skerry_status sk_label_locally(sk_local_labels *self, skerry_packet *summary) {
    const sk_block *block = self->block;
    int64_t count;
    self->set = (sk_fragment_set){block->frame, block->box};
    SK_TRY(label_within_limit(self, &count));
    SK_TRY(sk_fragments_allocate(&self->set, count));
    SK_TRY(list_fragments(self));
    for (int face = 0; count && face < SK_FACES; face++)
        if (sk_face_is_open(block->frame, &block->box, face)) SK_TRY(read_face(self, face));
    return sk_settle(&self->set, summary);
}

skerry_status sk_release_local_labels(sk_local_labels *self, skerry_status status) {
    sk_fragments_release(&self->set);
    sk_scratch_release(&self->on_host);
    return self->on_gpu ? sk_queue_free(self->block->site.queue, self->on_gpu, status) : status;
}
