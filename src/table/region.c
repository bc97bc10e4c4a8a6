// Merges regions, and moves them to other coordinates.
#include "table/region.h"

void sk_merge_regions(sk_region *total, const sk_region *part, const sk_summing *summing) {
    total->pixels += part->pixels;
    for (int axis = 0; axis < 3; axis++) {
        sk_raise(&total->not_first[axis], part->not_first[axis]);
        sk_raise(&total->end[axis], part->end[axis]);
        sk_add_wide(&total->sums[axis], sk_sum_value(part->sums[axis]));
    }
    if (!sk_has_extras(summing)) return;
    sk_extras *extras = sk_extras_of(total);
    for (size_t i = 0; i < SK_COUNT_OF(extras->products); i++)
        sk_add_wide(&extras->products[i], sk_sum_value(sk_extras_of(part)->products[i]));
    sk_add_intensities(&extras->intensities, &sk_extras_of(part)->intensities);
}

static int product_index(int a, int b) { return a == b ? a : 2 + a + b; }

static sk_sum as_sum(sk_u128 value) { return (sk_sum){(sk_u64)value, (sk_u64)(value >> 64)}; }

static void translate_products(sk_region *region, const sk_translation *by) {
    const sk_extras old = *sk_extras_of(region);
    for (int a = 0; a < 3; a++)
        for (int b = a; b < 3; b++) {
            const sk_u128 origin_a = by->origin[a], origin_b = by->origin[b];
            sk_extras_of(region)->products[product_index(a, b)] =
                as_sum(sk_sum_value(old.products[product_index(by->from[a], by->from[b])]) +
                       origin_a * sk_sum_value(region->sums[by->from[b]]) +
                       origin_b * sk_sum_value(region->sums[by->from[a]]) +
                       origin_a * origin_b * region->pixels);
        }
}

void sk_translate_region(sk_region *region, const sk_translation *by, const sk_summing *summing) {
    if (summing->moments) translate_products(region, by);
    const sk_region old = *region;
    for (int axis = 0; axis < 3; axis++) {
        const int from = by->from[axis];
        region->not_first[axis] = old.not_first[from] - by->origin[axis];
        region->end[axis] = old.end[from] + by->origin[axis];
        region->sums[axis] =
            as_sum(sk_sum_value(old.sums[from]) + (sk_u128)by->origin[axis] * old.pixels);
    }
}
