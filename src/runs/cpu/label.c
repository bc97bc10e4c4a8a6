// The first and the last stage on the CPU, and labelling from one to the other.
#include "runs/components.h"
#include "runs/cpu/steps.h"
#include "runs/cpu/views.h"

// Settles the first pixel of each part, and cuts the runs that cross from one strip into the next.
static void join_parts(const sk_image *image) {
    const sk_masks *masks = &image->masks;
    for (size_t part = 1; part < image->strip_count * image->strip_parts; part++) {
        const int64_t word = SK_SIZED(sk_part_of)(image, part).first;
        if (word && !(masks->foreground[word - 1] & SK_LAST_PIXEL))
            masks->joined[SK_X][word] &= ~(sk_mask)1;
    }
    for (sk_strip *strip = image->strips; strip < image->strips + image->strip_count; strip++) {
        sk_mask *joined = &masks->joined[SK_X][strip->words.first];
        strip->cuts_run = *joined & 1;
        *joined &= ~(sk_mask)1;
    }
}

skerry_status SK_SIZED(sk_pack)(sk_image *image) {
    if (image->copy) SK_TRY(SK_SIZED(sk_copy_input)(image));
    const sk_labelling *labelling = image->labelling;
    _Atomic int64_t sample = SK_NO_SAMPLE;
    image->sample = labelling->by_value || image->samples_background ? &sample : NULL;
    const skerry_status status = SK_SIZED(sk_for_each_part)(image, image->kernels->pack);
    image->sample = NULL;
    SK_TRY(status);
    if (sample == SK_SEVERAL_VALUES) {
        image->compares = labelling->by_value;
        SK_TRY(SK_SIZED(sk_for_each_part)(image, image->kernels->pack));
    }
    image->sampled = sample;
    join_parts(image);
    return SKERRY_OK;
}

// Replaces provisional labels, and then applies `relabel`.
static void settle_labels(const sk_image *image, sk_strip *strip, void *unused) {
    (void)unused;
    const sk_id components = image->components, *relabel = image->relabel,
                *foreign = strip->foreign;
    for (size_t first = strip->first_run; first < strip->end_run; first += SK_CHECKED_RUNS) {
        if (first > strip->first_run && sk_check_interrupt()) return;
        sk_id *labels = image->parent + first;
        const size_t runs = SK_MIN(strip->end_run - first, SK_CHECKED_RUNS);
        for (size_t run = 0; foreign && run < runs; run++) {
            const sk_id label = labels[run];
            const sk_id owner = foreign[label > components ? label - components - 1 : 0];
            labels[run] = label > components ? owner : label;
        }
        for (size_t run = 0; relabel && run < runs; run++) labels[run] = relabel[labels[run]];
    }
}

static skerry_status settle_all(const sk_image *image) {
    return image->strip_count > 1 || image->relabel
               ? SK_SIZED(sk_for_each_strip)(image, settle_labels, NULL)
               : SKERRY_OK;
}

skerry_status SK_SIZED(sk_write_output)(const sk_image *image, sk_part_step *write) {
    SK_TRY(settle_all(image));
    return SK_SIZED(sk_for_each_part)(image, write);
}

// Chunks and strips have cut some runs, which become whole again.
static skerry_status list_labelled_runs(const sk_image *image, sk_scratch *scratch,
                                        sk_records *runs) {
    const sk_strip *const end = image->strips + image->strip_count;
    const int64_t width = image->batch->width;
    size_t most = 0;
    for (const sk_strip *strip = image->strips; strip < end; strip++)
        most += strip->end_run - strip->first_run;
    SK_TRY(sk_make_room_for_runs(scratch, most, runs));
    sk_labelled_run *last = runs->data;
    int64_t y = 0, row_start = 0;
    for (const sk_strip *strip = image->strips; strip < end; strip++) {
        SK_FOR_EACH_RUN(run, image, strip->words) {
            if (run.pixel >= row_start + width)
                row_start = (y = sk_locate(image, run.pixel).y) * width;
            const int32_t x = (int32_t)(run.pixel - row_start);
            const sk_labelled_run own = {x, x + (int32_t)run.length, (int32_t)y,
                                         (uint32_t)image->parent[run.id]};
            if (last->end == x && last->y == y && last->label == own.label)
                last->end = own.end;
            else if (own.label)
                *++last = own;
        }
    }
    runs->count = last - (sk_labelled_run *)runs->data;
    last[1] = SK_NO_RUN;
    return sk_check_interrupt();
}

// A strip's own labels first appear in rising order.
static void note_first_pixels(const sk_image *image, sk_strip *strip, void *unused) {
    (void)unused;
    const sk_id end = strip->first_label + (sk_id)strip->roots;
    sk_id next = strip->first_label;
    SK_FOR_EACH_RUN(run, image, strip->words) {
        if (next < end && image->parent[run.id] == next) image->relabel[next++] = (sk_id)run.pixel;
    }
}

static skerry_status number_by_first_pixels(sk_image *image) {
    image->relabel = sk_allocate_table((size_t)image->components + 1, sizeof *image->relabel);
    return image->relabel ? SK_SIZED(sk_for_each_strip)(image, note_first_pixels, NULL)
                          : SKERRY_ERROR_MEMORY;
}

static skerry_status label(sk_image *image, sk_host_task *task) {
    const sk_components *wanted = task->parameters;
    SK_TRY(SK_SIZED(sk_pack)(image));
    SK_TRY(SK_SIZED(sk_find_components)(image));
    SK_TRY(SK_SIZED(sk_choose_components)(image, &task->count));
    if (task->count > task->count_limit) return SKERRY_ERROR_OVERFLOW;
    if (wanted->first_pixels) SK_TRY(number_by_first_pixels(image));
    if (wanted->measures)
        SK_TRY(SK_SIZED(sk_measure_components)(image, &wanted->measuring.summing, &task->records));
    const bool paints = wanted->labelling.output_size && task->batch->output.data;
    if (paints) SK_TRY(SK_SIZED(sk_write_output)(image, image->kernels->paint));
    if (!task->lists_runs) return SKERRY_OK;
    if (!paints) SK_TRY(settle_all(image));
    return list_labelled_runs(image, &task->scratch[SK_RUN_SCRATCH], &task->runs);
}

skerry_status sk_label_on_host_wide(sk_host_task *task);

skerry_status SK_SIZED(sk_label_on_host)(sk_host_task *task) {
    const sk_components *wanted = task->parameters;
    if (sk_needs_wide_ids(task->batch, wanted->labelling.by_value || wanted->first_pixels))
        return sk_label_on_host_wide(task);
    sk_image image;
    SK_TRY(SK_SIZED(sk_prepare_image)(&image, task, &wanted->labelling));
    const skerry_status status = label(&image, task);
    SK_SIZED(sk_release_image)(&image);
    return status;
}
