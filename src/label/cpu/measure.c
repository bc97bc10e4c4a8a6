// Sums each component's region from its runs.
#include "label/cpu/steps.h"

SK_INLINE void sum_runs(const sk_canvas *canvas, const sk_strip *strip, void *regions, bool extras,
                        bool volume) {
    const sk_settings *settings = canvas->settings;
    const sk_view *intensity = &canvas->stack->intensity;
    const size_t region_size = sizeof(sk_region) + (extras ? sizeof(sk_extras) : 0);
    // A long row is located once. On short ones, asking whether it has changed would cost more.
    const int64_t reused = canvas->stack->width >= SK_WORD_PIXELS ? canvas->stack->width : 0;
    int64_t row_start = -reused;
    sk_point at = {0};
    SK_FOR_EACH_RUN(run, canvas, strip->words) {
        const size_t tally = sk_tally_of(canvas, strip, run.id);
        sk_region *region = (sk_region *)((char *)regions + (tally - 1) * region_size);
        if (run.pixel >= row_start + reused) {
            at = sk_locate(canvas, run.pixel);
            row_start = run.pixel - at.x;
        }
        at.x = run.pixel - row_start;
        if (!volume) at.z = 0;
        const uint64_t length = run.length;
        region->label = tally; // first, because reading a new page and then writing it faults twice
        if (!region->pixels) {
            region->image = canvas->stack->first_image + canvas->image;
            region->value = sk_input_at(canvas, at);
        }
        const bool moments = extras && settings->moments;
        const sk_patch patch = {.z = at.z,
                                .y = at.y,
                                .x = at.x,
                                .pixels = length,
                                .end_x = length,
                                .end_y = 1,
                                .sum_x = length * (length - 1) / 2,
                                .sum_xx = moments ? SK_SUM_OF_SQUARES(length) : 0};
        sk_add_patch(region, &patch, moments);
        if (!extras || !settings->intensity_size) continue;
        const int64_t stride = intensity->strides[SK_X];
        const sk_shades shades =
            sk_read_shades(sk_address_of(canvas, intensity, at), stride, length,
                           &settings->intensity_type, settings->intensity_size);
        sk_add_shades(&sk_extras_of(region)->shades, &shades);
    }
}

static void sum_regions(const sk_canvas *canvas, sk_strip *strip, void *regions) {
    if (sk_has_extras(canvas->settings))
        sum_runs(canvas, strip, regions, true, true);
    else if (canvas->stack->depth > 1)
        sum_runs(canvas, strip, regions, false, true);
    else
        sum_runs(canvas, strip, regions, false, false);
}

skerry_status SK_SIZED(sk_measure_components)(const sk_canvas *canvas, sk_regions *regions) {
    const sk_settings *settings = canvas->settings;
    const size_t size = sk_region_size(settings);
    void *all = regions->data = sk_allocate_table(sk_tally_count(canvas), size);
    if (!all) return SKERRY_ERROR_MEMORY;
    SK_TRY(SK_SIZED(sk_for_each_strip)(canvas, sum_regions, all));
    SK_FOR_EACH_FOREIGN(canvas, sk_merge_regions(sk_region_at(all, settings, whole - 1),
                                                 sk_region_at(all, settings, part - 1), settings))

    regions->count = canvas->relabel ? 0 : canvas->components;
    for (size_t i = 0; canvas->relabel && i < canvas->components; i++) {
        SK_TRY(sk_check_interrupt_at(i));
        if (!canvas->relabel[i + 1]) continue;
        sk_region *region = sk_region_at(all, settings, regions->count++);
        memmove(region, sk_region_at(all, settings, i), size);
        region->label = regions->count;
    }
    return SKERRY_OK;
}
