// Labels a block on its own, and then either summarises it or gives it the whole image's labels.
//
// Both passes start alike. Labelling again costs less than keeping the labels in between would.
#include "label/blocks/block.h"

#include "core/array.h"
#include "core/memory.h"
#include "core/status.h"
#include "label/blocks/roster.h"
#include "label/blocks/rows.h"
#include "label/run.h"

#include <stdlib.h>

typedef struct {
    const sk_block *block;
    skerry_array labels; // the block's own
    sk_scratch on_host;  // their memory, unless it is the output's
    void *on_gpu;
    sk_roster roster;
    double charged; // bytes
} pass;

// Upper bounds on host memory, through all steps. A pixel has its own label and the back end's
// scratch. A fragment is in the roster, the summary, and a sort or a row of the table.
enum { PIXEL_BYTES = 4 + 7, FRAGMENT_BYTES = 3 * sizeof(sk_fragment) + 32, REGION_COPIES = 3 };

static skerry_status charge(pass *self, double bytes) {
    const size_t limit = self->block->memory_limit;
    self->charged += bytes;
    if (!limit || self->charged <= (double)limit) return SKERRY_OK;
    return sk_fail(SKERRY_ERROR_MEMORY, "the block needs at least %.0f bytes, and its limit is %zu",
                   self->charged, limit);
}

static bool needs_regions(const sk_frame *frame) {
    return frame->measured || sk_needs_areas(&frame->settings);
}

static double bytes_for_fragments(const sk_frame *frame, int64_t count) {
    const size_t copies = frame->measured ? REGION_COPIES : needs_regions(frame);
    return (double)count * (double)(FRAGMENT_BYTES + copies * sk_region_size(&frame->settings));
}

sk_frame sk_make_frame(const sk_request *request, int ndim, const int64_t *shape) {
    const sk_settings *settings = &request->settings;
    sk_frame frame = {.shape = {1, 1, 1},
                      .settings = *settings,
                      .type = request->images->type,
                      .ndim = ndim,
                      .wrap = request->options->wrap << (3 - ndim),
                      .measured = request->table};
    for (int axis = 0; axis < ndim; axis++) frame.shape[3 - ndim + axis] = shape[axis];
    const uint64_t choices[] = {frame.type,
                                frame.ndim,
                                frame.wrap,
                                frame.measured,
                                settings->rule.low,
                                settings->rule.span,
                                settings->rule.inside,
                                settings->min_size,
                                settings->largest,
                                SK_MIN(settings->reach, (uint32_t)ndim),
                                settings->by_value,
                                settings->moments,
                                request->intensities ? request->intensities->type : 0};
    frame.signature =
        sk_hash_words(sk_hash_words(0, choices, sizeof choices), frame.shape, sizeof frame.shape);
    return frame;
}

void sk_three_strides(const skerry_array *array, int64_t strides[3]) {
    int64_t own[SKERRY_MAX_AXES];
    sk_get_strides(array, own);
    for (int axis = 0; axis < 3; axis++)
        strides[axis] = axis < 3 - array->ndim ? 0 : own[axis - (3 - array->ndim)];
}

static skerry_status find_room_for_labels(pass *self) {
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
static skerry_status label_alone(pass *self, sk_action action, int64_t *count) {
    const sk_block *block = self->block;
    const sk_frame *frame = block->frame;
    skerry_label_options options = {.execution.threads = block->site.threads};
    for (int axis = 0; axis < 3; axis++)
        if (sk_box_spans(frame, &block->box, axis)) options.wrap |= frame->wrap & 1u << axis;
    options.wrap >>= 3 - frame->ndim;

    const bool writes = action == SK_WRITE_LABELS;
    skerry_table unused = {0};
    sk_request request = {.images = block->image,
                          .outputs = writes ? &self->labels : NULL,
                          .intensities = block->intensity,
                          .count = 1,
                          .options = &options,
                          .table = writes && needs_regions(frame) ? &unused : NULL,
                          .action = action,
                          .settings = frame->settings,
                          .location = block->image->location,
                          .ndim = frame->ndim,
                          .image_count = 1,
                          .label_limit = writes ? UINT32_MAX : UINT64_MAX};
    request.settings.action = action;
    request.settings.output_size = writes ? sizeof(uint32_t) : 0;
    request.settings.min_size = request.settings.largest = 0;

    sk_plan plan;
    SK_TRY(sk_plan_create(&plan, &request, request.images, request.outputs, request.intensities));
    sk_regions regions = {0};
    const skerry_status status = sk_run_plan(block->site.context, block->site.queue, &plan, count,
                                             request.table ? &regions : NULL);
    self->roster.regions = regions.data;
    if (!status && frame->measured) sk_regions_to_frame(&regions, frame, plan.stacks, &block->box);
    sk_plan_destroy(&plan);
    return status;
}

static uint64_t key_of(const sk_settings *settings, uint64_t bits) {
    return settings->by_value ? sk_key(&settings->rule, bits, settings->input_size) : 0;
}

// Labels first appear in rising order, so a line starts those above the earlier lines' greatest.
static skerry_status list_fragments(pass *self) {
    sk_roster *roster = &self->roster;
    const sk_settings *settings = &roster->frame->settings;
    const int64_t lines = sk_line_count(roster->frame, &roster->box);
    uint32_t *peaks = sk_allocate(lines, sizeof *peaks);
    if (!peaks) return SKERRY_ERROR_MEMORY;
    const sk_peaks_job job = {self->labels.data, lines - 1, sk_box_pixels(&roster->box) / lines,
                              peaks};
    const skerry_status status =
        lines > 1 && roster->count ? sk_find_peaks(&self->block->site, job) : SKERRY_OK;
    peaks[lines - 1] = (uint32_t)roster->count;
    uint32_t next = 0;
    for (int64_t line = 0; !status && line < lines; line++) {
        if (peaks[line] <= next) continue;
        for (uint64_t first = sk_line_start(roster->frame, &roster->box, line); next < peaks[line];
             next++)
            roster->fragments[next] = (sk_fragment){first++, .root = next};
    }
    free(peaks);
    for (size_t i = 0; roster->regions && i < roster->count; i++) {
        const sk_region *region = sk_region_at(roster->regions, settings, i);
        roster->fragments[i].area = region->pixels;
        roster->fragments[i].key = key_of(settings, region->value);
    }
    return status;
}

static sk_plane plane_of(const skerry_array *array, const sk_box *box, int face) {
    int64_t strides[3];
    sk_three_strides(array, strides);
    const int axis = face / 2, down = sk_face_down(face), across = sk_face_across(face);
    return (sk_plane){(const char *)array->data +
                          (face % 2 ? sk_box_length(box, axis) - 1 : 0) * strides[axis],
                      sk_box_length(box, down),
                      sk_box_length(box, across),
                      strides[down],
                      strides[across],
                      (uint32_t)skerry_type_size(array->type)};
}

static const uint32_t *row_of(const sk_plane *labels, int64_t y) {
    return (const uint32_t *)(labels->data + y * labels->row_stride);
}

// With room for cutting those whose length would overflow.
SK_INLINE size_t count_runs(const sk_plane *labels, int64_t step) {
    size_t count = labels->height * (labels->width / UINT32_MAX);
    for (int64_t y = 0; y < labels->height; y++) {
        const uint32_t *row = row_of(labels, y);
        count += *row != 0;
        for (int64_t x = 1; x < labels->width; x++)
            count += (row[x * step] != row[(x - 1) * step]) & (row[x * step] != 0);
    }
    return count;
}

// Also notes the values of the runs' fragments.
static void list_runs(sk_roster *roster, int face, const sk_plane *labels, const sk_plane *values) {
    const int down = sk_face_down(face), across = sk_face_across(face);
    const int64_t width = labels->width, step = labels->stride / labels->size;
    const sk_settings *settings = &roster->frame->settings;
    for (int64_t y = 0; y < labels->height; y++) {
        const uint32_t *row = row_of(labels, y);
        const uint64_t first = (roster->box.first[down] + y) * roster->frame->shape[across] +
                               roster->box.first[across];
        for (int64_t x = 0, end; x < width; x = end) {
            const uint32_t label = row[x * step];
            const int64_t limit = SK_MIN(width, x + UINT32_MAX);
            for (end = x + 1; end < limit && row[end * step] == label;) end++;
            if (!label) continue;
            roster->runs[face][roster->run_counts[face]++] =
                (sk_face_run){first + x, (uint32_t)(end - x), label - 1};
            if (settings->by_value)
                roster->fragments[label - 1].key = key_of(settings, sk_plane_at(values, y, x));
        }
    }
}

static skerry_status read_face(pass *self, int face) {
    const sk_block *block = self->block;
    sk_roster *roster = &self->roster;
    sk_plane labels = plane_of(&self->labels, &block->box, face);
    sk_plane values = plane_of(block->image, &block->box, face);
    void *copies[2] = {NULL};
    skerry_status status = sk_fetch_plane(&block->site, &labels, &copies[0]);
    if (!status && block->frame->settings.by_value)
        status = sk_fetch_plane(&block->site, &values, &copies[1]);
    if (!status) {
        const int64_t step = labels.stride / labels.size;
        const size_t count = step == 1 ? count_runs(&labels, 1) : count_runs(&labels, step);
        status = charge(self, 2.0 * (double)(count * sizeof(sk_face_run)));
        if (!status && !(roster->runs[face] = sk_allocate(count, sizeof(sk_face_run))))
            status = SKERRY_ERROR_MEMORY;
    }
    if (!status) list_runs(roster, face, &labels, &values);
    free(copies[0]);
    free(copies[1]);
    return status;
}

// The back end allocates regions as soon as it has counted them, so a limit may need a count first.
static skerry_status label_within_limit(pass *self, int64_t *count) {
    const sk_block *block = self->block;
    const int64_t pixels = sk_box_pixels(&block->box);
    SK_TRY(
        charge(self, (double)pixels * PIXEL_BYTES +
                         (double)sk_line_count(block->frame, &block->box) * 2 * sizeof(sk_line)));
    const bool counts_first =
        block->memory_limit && needs_regions(block->frame) &&
        self->charged + bytes_for_fragments(block->frame, pixels) > (double)block->memory_limit;
    SK_TRY(find_room_for_labels(self));
    SK_TRY(label_alone(self, counts_first ? SK_WRITE_NOTHING : SK_WRITE_LABELS, count));
    SK_TRY(charge(self, bytes_for_fragments(block->frame, *count)));
    return counts_first ? label_alone(self, SK_WRITE_LABELS, count) : SKERRY_OK;
}

static skerry_status survey(pass *self, skerry_packet *summary) {
    const sk_block *block = self->block;
    int64_t count;
    self->roster = (sk_roster){block->frame, block->box};
    SK_TRY(label_within_limit(self, &count));
    SK_TRY(sk_roster_allocate(&self->roster, count));
    SK_TRY(list_fragments(self));
    for (int face = 0; count && face < SK_FACES; face++)
        if (sk_face_is_open(block->frame, &block->box, face)) SK_TRY(read_face(self, face));
    return sk_settle(&self->roster, summary);
}

static skerry_status end_pass(pass *self, skerry_status status) {
    sk_roster_release(&self->roster);
    sk_scratch_release(&self->on_host);
    return self->on_gpu ? sk_queue_free(self->block->site.queue, self->on_gpu, status) : status;
}

skerry_status sk_summarise_block(const sk_block *block, skerry_packet *summary) {
    pass self = {block};
    skerry_packet made[2] = {0};
    const skerry_status status = end_pass(&self, survey(&self, made));
    return sk_packet_deliver(status, made, summary, NULL);
}

static skerry_status write_labels(const pass *self, const uint64_t *verdicts) {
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
    return sk_renumber(&block->site, job, self->roster.count + 1);
}

static skerry_status write_rows(const sk_roster *roster, const sk_header *numbering,
                                const uint64_t *verdicts, skerry_packet *rows) {
    sk_header header = {.kind = SK_ROWS, .frame = *roster->frame, .subject = numbering->subject};
    header.bytes[SK_REGIONS] = sk_copy_owned(roster, numbering, verdicts, 0, NULL);
    SK_TRY(sk_packet_create(rows, &header));
    sk_copy_owned(roster, numbering, verdicts, 0, sk_section(rows->data, SK_REGIONS));
    sk_packet_seal(rows->data);
    return SKERRY_OK;
}

static skerry_status finish(pass *self, const sk_header *numbering, skerry_packet *rows) {
    skerry_packet summary;
    SK_TRY(survey(self, &summary));
    const uint64_t print = ((const sk_header *)summary.data)->subject.print;
    skerry_packet_free(&summary);
    if (print != numbering->subject.print)
        return sk_fail(SKERRY_ERROR_ARGUMENT,
                       "the block is not the one that was summarised for this numbering: its "
                       "pixels, its place or the options have changed");
    uint64_t *verdicts = sk_allocate(self->roster.count + 1, sizeof *verdicts);
    if (!verdicts) return SKERRY_ERROR_MEMORY;
    sk_pass_verdicts(&self->roster, numbering, verdicts + 1);
    skerry_status status = self->block->output ? write_labels(self, verdicts) : SKERRY_OK;
    if (!status && self->block->frame->measured)
        status = write_rows(&self->roster, numbering, verdicts + 1, rows);
    free(verdicts);
    return status;
}

skerry_status sk_finish_block(const sk_block *block, const sk_header *numbering,
                              skerry_packet *rows) {
    pass self = {block};
    skerry_packet made[2] = {0};
    const skerry_status status = end_pass(&self, finish(&self, numbering, made));
    return sk_packet_deliver(status, made, rows, NULL);
}
