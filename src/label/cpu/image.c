// Runs the steps that one image's action needs.
#include "core/status.h"
#include "label/cpu/steps.h"
#include "label/cpu/views.h"
#include "label/holes.h"

// Settles the first pixel of each part, and cuts the runs that cross from one strip into the next.
static void join_parts(const sk_canvas *canvas) {
    const sk_masks *masks = &canvas->masks;
    for (size_t part = 1; part < canvas->strip_count * canvas->strip_parts; part++) {
        const int64_t word = SK_SIZED(sk_part_of)(canvas, part).first;
        if (word && !(masks->foreground[word - 1] & SK_LAST_PIXEL))
            masks->joined[SK_X][word] &= ~(sk_mask)1;
    }
    for (sk_strip *strip = canvas->strips; strip < canvas->strips + canvas->strip_count; strip++) {
        sk_mask *joined = &masks->joined[SK_X][strip->words.first];
        strip->cuts_run = *joined & 1;
        *joined &= ~(sk_mask)1;
    }
}

// Fills in the masks.
static skerry_status pack(sk_canvas *canvas) {
    if (canvas->copy) SK_TRY(SK_SIZED(sk_copy_input)(canvas));
    const sk_settings *settings = canvas->settings;
    // The rims of holes count -0.0 as 0.0, so floats are left to them.
    const bool samples_rims = settings->action == SK_WRITE_HOLES && !settings->one_value &&
                              canvas->elements && !settings->rule.infinity &&
                              canvas->stack->borders;
    _Atomic int64_t sample = SK_NO_SAMPLE;
    canvas->sample = settings->by_value || samples_rims ? &sample : NULL;
    const skerry_status status = SK_SIZED(sk_for_each_part)(canvas, canvas->kernels->pack);
    canvas->sample = NULL;
    SK_TRY(status);
    if (sample == SK_SEVERAL_VALUES) {
        canvas->compares = settings->by_value;
        SK_TRY(SK_SIZED(sk_for_each_part)(canvas, canvas->kernels->pack));
    }
    canvas->has_one_rim = samples_rims && sample >= 0;
    canvas->filling = canvas->has_one_rim ? sk_element_at(canvas, sample) : settings->background;
    join_parts(canvas);
    return SKERRY_OK;
}

// Replaces provisional labels, and then applies `relabel`.
static void settle_labels(const sk_canvas *canvas, sk_strip *strip, void *unused) {
    (void)unused;
    const sk_id components = canvas->components, *relabel = canvas->relabel,
                *foreign = strip->foreign;
    for (size_t first = strip->first_run; first < strip->end_run; first += SK_CHECKED_RUNS) {
        if (first > strip->first_run && sk_check_interrupt()) return;
        sk_id *labels = canvas->parent + first;
        const size_t runs = SK_MIN(strip->end_run - first, SK_CHECKED_RUNS);
        for (size_t run = 0; foreign && run < runs; run++) {
            const sk_id label = labels[run];
            const sk_id owner = foreign[label > components ? label - components - 1 : 0];
            labels[run] = label > components ? owner : label;
        }
        for (size_t run = 0; relabel && run < runs; run++) labels[run] = relabel[labels[run]];
    }
}

static skerry_status write_output(const sk_canvas *canvas) {
    if (canvas->strip_count > 1 || canvas->relabel)
        SK_TRY(SK_SIZED(sk_for_each_strip)(canvas, settle_labels, NULL));
    sk_part_step *write = canvas->kernels->paint;
    if (canvas->settings->action == SK_WRITE_VALUES) write = SK_SIZED(sk_copy_kept);
    if (canvas->has_one_rim) write = SK_SIZED(sk_fill_dropped);
    return SK_SIZED(sk_for_each_part)(canvas, write);
}

static skerry_status fill_holes(sk_canvas *canvas) {
    uint64_t holes;
    SK_TRY(SK_SIZED(sk_find_components)(canvas));
    SK_TRY(SK_SIZED(sk_find_holes)(canvas, &holes));
    if (!holes) return SKERRY_OK;
    if (!canvas->has_one_rim && sk_needs_rims(canvas->stack, canvas->settings))
        return SK_SIZED(sk_fill_holes)(canvas);
    return write_output(canvas);
}

// Gives each run its label, and counts those that are kept.
static skerry_status number(sk_canvas *canvas, uint64_t *count) {
    const sk_settings *settings = canvas->settings;
    if (settings->action == SK_WRITE_COMPRESSED) return SK_SIZED(sk_number_values)(canvas, count);
    if (sk_keeps_all(settings)) return SKERRY_OK;
    SK_TRY(SK_SIZED(sk_find_components)(canvas));
    *count = canvas->components;
    return sk_needs_areas(settings) ? SK_SIZED(sk_filter_components)(canvas, count) : SKERRY_OK;
}

static skerry_status run_steps(sk_canvas *canvas, sk_image_task *task) {
    const sk_action action = canvas->settings->action;
    if (action == SK_WRITE_VALUES && sk_keeps_all(canvas->settings))
        return SK_SIZED(sk_for_each_part)(canvas, SK_SIZED(sk_copy_all));
    SK_TRY(pack(canvas));
    if (action == SK_WRITE_HOLES) return fill_holes(canvas);
    SK_TRY(number(canvas, &task->components));
    if (action == SK_WRITE_LABELS || action == SK_WRITE_COMPRESSED)
        SK_TRY(
            sk_check_count(task->plan, task->stack->first_image + task->image, task->components));
    if (action == SK_WRITE_FIRST_PIXELS) SK_TRY(SK_SIZED(sk_find_first_pixels)(canvas));
    if (task->plan->request->table) SK_TRY(SK_SIZED(sk_measure_components)(canvas, &task->regions));
    return action == SK_WRITE_NOTHING ? SKERRY_OK : write_output(canvas);
}

skerry_status SK_SIZED(sk_label_image)(sk_image_task *task) {
    sk_canvas canvas;
    SK_TRY(SK_SIZED(sk_prepare_canvas)(&canvas, task));
    const skerry_status status = run_steps(&canvas, task);
    SK_SIZED(sk_release_canvas)(&canvas);
    return status;
}
