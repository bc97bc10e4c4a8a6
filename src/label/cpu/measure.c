// Sums each component's region from its runs.
#include "label/cpu/steps.h"

SK_INLINE void sum_runs(const sk_canvas *canvas, const sk_strip *strip, void *regions,
                        bool extras) {
    const sk_settings *settings = canvas->settings;
    const sk_view *intensity = &canvas->stack->intensity;
    const size_t region_size = sizeof(sk_region) + (extras ? sizeof(sk_extras) : 0);
    SK_FOR_EACH_RUN(canvas, strip) {
        sk_region *region =
            (sk_region *)((char *)regions + sk_tally_of(canvas, strip, walk.run) * region_size);
        const uint64_t length = walk.end - walk.x;
        if (!region->pixels) region->value = sk_input_at(canvas, row, walk.x);
        sk_patch run = {.z = row.z,
                        .y = row.y,
                        .x = walk.x,
                        .pixels = length,
                        .end_x = length,
                        .end_y = 1,
                        .sum_x = (sk_u128)length * (length - 1) / 2};
        const bool moments = extras && settings->moments;
        if (moments)
            run.sum_xx =
                length >> 20 ? SK_SUM_OF_SQUARES((sk_u128)length) : SK_SUM_OF_SQUARES(length);
        sk_add_patch(region, &run, moments);
        if (!extras || !settings->intensity_size) continue;
        const int64_t stride = intensity->strides[SK_X];
        const sk_shades shades =
            sk_read_shades(sk_pixels_of(canvas, intensity, row) + walk.x * stride, stride, length,
                           &settings->intensity_type, settings->intensity_size);
        sk_add_shades(&sk_extras_of(region)->shades, &shades);
    }
}

static void sum_regions(const sk_canvas *canvas, sk_strip *strip, void *regions) {
    if (sk_has_extras(canvas->settings))
        sum_runs(canvas, strip, regions, true);
    else
        sum_runs(canvas, strip, regions, false);
}

skerry_status SK_SIZED(sk_measure_components)(const sk_canvas *canvas, sk_regions *regions) {
    const sk_settings *settings = canvas->settings;
    const size_t size = sk_region_size(settings);
    void *all = regions->data = sk_allocate(sk_tally_count(canvas), size);
    if (!all) return SKERRY_ERROR_MEMORY;
    sk_prefer_huge_pages(all, sk_tally_count(canvas) * size);
    SK_SIZED(sk_for_each_strip)(canvas, sum_regions, all);
    SK_FOR_EACH_FOREIGN(canvas, sk_merge_regions(sk_region_at(all, settings, whole),
                                                 sk_region_at(all, settings, part), settings))

    for (size_t label = 1; label <= canvas->components; label++) {
        if (canvas->relabel && !canvas->relabel[label]) continue;
        sk_region *region = sk_region_at(all, settings, regions->count++);
        memcpy(region, sk_region_at(all, settings, label), size);
        region->image = canvas->stack->first_image + canvas->image;
        region->label = regions->count;
    }
    return SKERRY_OK;
}
