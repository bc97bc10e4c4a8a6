// Merges the regions that share an image and a value.
#include "core/interrupt.h"
#include "core/sort.h"
#include "core/status.h"
#include "table/table.h"

#include <stdlib.h>
#include <string.h>

// Appends one region for each value among an image's, whose keys are sorted.
static skerry_status merge_image(const sk_measuring *measuring, void *regions,
                                 const sk_keyed *sorted, size_t count, sk_records *merged,
                                 uint64_t *numbers) {
    const sk_summing *summing = &measuring->summing;
    const size_t earlier = merged->count;
    for (size_t first = 0, next; first < count; first = next) {
        sk_region *total = sk_region_at(merged->data, summing, merged->count);
        memcpy(total, sk_region_at(regions, summing, sorted[first].index), sk_region_size(summing));
        SK_TRY(sk_check_interrupt_at(first));
        for (next = first + 1; next < count && sorted[next].key == sorted[first].key; next++) {
            SK_TRY(sk_check_interrupt_at(next));
            sk_merge_regions(total, sk_region_at(regions, summing, sorted[next].index), summing);
        }
        const uint64_t number =
            total->pixels >= measuring->least_row ? ++merged->count - earlier : 0;
        total->label = sk_label_of_value(measuring, total->value, number);
        for (size_t i = first; numbers && i < next; i++) numbers[sorted[i].index] = number;
    }
    return SKERRY_OK;
}

static skerry_status merge_images(const sk_measuring *measuring, const sk_records *regions,
                                  sk_keyed *keys, sk_records *merged, int64_t *counts,
                                  uint64_t *numbers) {
    for (size_t next = 0; next < regions->count;) {
        const uint64_t image = sk_region_at(regions->data, &measuring->summing, next)->image;
        size_t count = 0;
        for (; next < regions->count; next++) {
            SK_TRY(sk_check_interrupt_at(next));
            const sk_region *region = sk_region_at(regions->data, &measuring->summing, next);
            if (region->image != image) break;
            const uint64_t order =
                sk_order(&measuring->value_rule, region->value, measuring->value_size);
            keys[count++] = (sk_keyed){measuring->by_value ? order : 0, next};
        }
        const size_t earlier = merged->count;
        SK_TRY(sk_sort_by_key(keys, count));
        SK_TRY(merge_image(measuring, regions->data, keys, count, merged, numbers));
        if (counts) counts[image] = (int64_t)(merged->count - earlier);
    }
    return SKERRY_OK;
}

skerry_status sk_merge_by_value(const sk_measuring *measuring, int64_t images, sk_records *regions,
                                int64_t *counts, uint64_t *numbers) {
    if (counts) memset(counts, 0, images * sizeof *counts);
    sk_keyed *keys = sk_allocate(regions->count, sizeof *keys);
    sk_records merged = {sk_allocate(regions->count, sk_region_size(&measuring->summing))};
    const skerry_status status =
        keys && merged.data ? merge_images(measuring, regions, keys, &merged, counts, numbers)
                            : SKERRY_ERROR_MEMORY;
    free(keys);
    free(regions->data);
    *regions = merged;
    return status;
}
