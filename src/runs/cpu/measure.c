// Sums each component's region from its runs.
#include "runs/cpu/steps.h"

typedef struct {
    const sk_summing *summing;
    void *regions;
} tallies;

SK_INLINE void sum_runs(const sk_image *image, const sk_strip *strip, const tallies *sums,
                        bool extras, bool volume) {
    const sk_summing *summing = sums->summing;
    void *regions = sums->regions;
    const sk_view *intensity = &image->batch->views[SK_INTENSITY];
    const size_t region_size = sk_region_size(summing);
    // A long row is located once. On short ones, asking whether it has changed would cost more.
    const int64_t reused = image->batch->width >= SK_WORD_PIXELS ? image->batch->width : 0;
    int64_t row_start = -reused;
    sk_point at = {0};
    SK_FOR_EACH_RUN(run, image, strip->words) {
        const size_t tally = sk_tally_of(image, strip, run.id);
        sk_region *region = (sk_region *)((char *)regions + (tally - 1) * region_size);
        if (run.pixel >= row_start + reused) {
            at = sk_locate(image, run.pixel);
            row_start = run.pixel - at.x;
        }
        at.x = run.pixel - row_start;
        if (!volume) at.z = 0;
        const uint64_t length = run.length;
        region->label = tally; // first, because reading a new page and then writing it faults twice
        if (!region->pixels) {
            region->image = image->batch->first_image + image->index;
            region->value = sk_input_at(image, at);
        }
        const bool moments = extras && summing->moments;
        const sk_patch patch = {.z = at.z,
                                .y = at.y,
                                .x = at.x,
                                .pixels = length,
                                .end_x = length,
                                .end_y = 1,
                                .sum_x = length * (length - 1) / 2,
                                .sum_xx = moments ? SK_SUM_OF_SQUARES(length) : 0};
        sk_add_patch(region, &patch, moments);
        if (!extras || !summing->intensity_size) continue;
        const int64_t stride = intensity->strides[SK_X];
        const sk_intensity_sums intensities =
            sk_sum_intensities(sk_address_of(image, intensity, at), stride, length,
                               &summing->intensity_type, summing->intensity_size);
        sk_add_intensities(&sk_extras_of(region)->intensities, &intensities);
    }
}

static void sum_regions(const sk_image *image, sk_strip *strip, void *argument) {
    const tallies *sums = argument;
    if (sk_has_extras(sums->summing))
        sum_runs(image, strip, sums, true, true);
    else if (image->batch->depth > 1)
        sum_runs(image, strip, sums, false, true);
    else
        sum_runs(image, strip, sums, false, false);
}

skerry_status SK_SIZED(sk_measure_components)(const sk_image *image, const sk_summing *summing,
                                              sk_records *regions) {
    const size_t size = sk_region_size(summing);
    void *all = regions->data = sk_allocate_table(sk_tally_count(image), size);
    if (!all) return SKERRY_ERROR_MEMORY;
    tallies sums = {summing, all};
    SK_TRY(SK_SIZED(sk_for_each_strip)(image, sum_regions, &sums));
    SK_FOR_EACH_FOREIGN(image, sk_merge_regions(sk_region_at(all, summing, whole - 1),
                                                sk_region_at(all, summing, part - 1), summing))

    regions->count = image->relabel ? 0 : image->components;
    for (size_t i = 0; image->relabel && i < image->components; i++) {
        SK_TRY(sk_check_interrupt_at(i));
        if (!image->relabel[i + 1]) continue;
        sk_region *region = sk_region_at(all, summing, regions->count++);
        memmove(region, sk_region_at(all, summing, i), size);
        region->label = regions->count;
    }
    return SKERRY_OK;
}
