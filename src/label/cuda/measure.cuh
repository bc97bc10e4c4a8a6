// Sums each component's region: first within a tile, in shared memory, and then once a tile.
#pragma once

#include "label/cuda/paint.cuh"

// A patch in coordinates that are small enough for 32 bits: x from the start of the segment, and y
// from the first line that the tile has of the plane.
typedef struct {
    sk_u64 key; // the table's row, counted from 1, and in the low byte that first line; 0 if free
    uint32_t pixels, first_x, end_x, first_y, end_y, sum_x, sum_y, sum_xx, sum_yy, sum_yx;
} patch_slot;

SK_INLINE patch_slot *shared_slots(const tile *t) {
    return (patch_slot *)(shared_runs() + tile_rows(t) * line_stride(t));
}
SK_INLINE sk_shades *shared_shades(const tile *t) {
    return (sk_shades *)(shared_slots(t) + SK_PATCH_SLOTS);
}

SK_INLINE uint64_t table_rows(const sk_job *job) { return rank_of(&job->roots, (sk_id)job->ids); }

SK_INLINE void clear_regions(const sk_job *job) {
    const uint64_t rows = table_rows(job);
    const uint4 zero = {0, 0, 0, 0};
    write_counts(job, &job->roots, GENERAL);
    if (rows > job->region_capacity) return;
    FOR_GRID(index, rows * (sk_region_size(&job->settings) / sizeof zero))
    ((uint4 *)job->regions)[index] = zero;
}

SK_INLINE patch_slot slot_of_run(sk_u64 key, uint32_t x, uint32_t y, uint32_t length,
                                 bool moments) {
    const uint32_t steps = length * (length - 1) / 2, sum_x = x * length + steps;
    const uint32_t sum_xx = moments ? x * (sum_x + steps) + SK_SUM_OF_SQUARES(length) : 0;
    const patch_slot run = {key,   length,     x,      x + length,     y,        y + 1,
                            sum_x, y * length, sum_xx, y * y * length, y * sum_x};
    return run;
}

// The slot that has this key or takes it now, or SK_PATCH_SLOTS if those nearby are taken. A tile's
// labels come in stretches of consecutive numbers, which a multiplicative hash spreads evenly.
SK_INLINE uint32_t find_patch_slot(const tile *t, sk_u64 key) {
    const uint32_t home = ((uint32_t)(key >> 8) + (uint32_t)key % 256 * 77) * 0x9e3779b1u /
                          (0x100000000 / SK_PATCH_SLOTS);
    NO_UNROLL
    for (uint32_t probe = 0; probe < 4; probe++) {
        sk_u64 *slot = &shared_slots(t)[home ^ probe].key, held = *(volatile sk_u64 *)slot;
        if (!held) held = atomic_swap_if(slot, (sk_u64)0, key);
        if (!held || held == key) return home ^ probe;
    }
    return SK_PATCH_SLOTS;
}

SK_INLINE void add_to_slot(patch_slot *total, const patch_slot *run, bool moments) {
    atomic_add(&total->pixels, run->pixels);
    atomic_min(&total->first_x, run->first_x);
    atomic_max(&total->end_x, run->end_x);
    atomic_min(&total->first_y, run->first_y);
    atomic_max(&total->end_y, run->end_y);
    atomic_add(&total->sum_x, run->sum_x);
    atomic_add(&total->sum_y, run->sum_y);
    if (!moments) return;
    atomic_add(&total->sum_xx, run->sum_xx);
    atomic_add(&total->sum_yy, run->sum_yy);
    atomic_add(&total->sum_yx, run->sum_yx);
}

SK_INLINE sk_region *region_of(const tile *t, sk_u64 key) {
    return sk_region_at(t->job->regions, &t->job->settings, (key >> 8) - 1);
}

SK_INLINE void add_to_region(const tile *t, const patch_slot *part, const sk_shades *shades,
                             bool extras) {
    const sk_settings *settings = &t->job->settings;
    const row top = row_at(t, t->first_row + (uint32_t)part->key % 256);
    const sk_patch patch = {top.z,         top.y,        (uint64_t)segment_x(t), part->pixels,
                            part->first_x, part->end_x,  part->first_y,          part->end_y,
                            part->sum_y,   part->sum_yy, part->sum_yx,           part->sum_x,
                            part->sum_xx};
    sk_region *region = region_of(t, part->key);
    sk_add_patch(region, &patch, extras && settings->moments);
    if (extras && settings->intensity_size) sk_add_shades(&sk_extras_of(region)->shades, shades);
}

// Atomics on one address take turns. So when many lanes have the slot that the first one has, as in
// a large component, that lane takes their sums. Returns whether this lane's run is left to add.
SK_INLINE bool pool_runs(patch_slot *part, uint32_t slot, bool moments) {
    enum { MANY_LANES = 6 };
    const uint32_t leader = lowest_bit_index(warp_ballot(slot < SK_PATCH_SLOTS) | SK_LAST_PIXEL);
    const bool joins = warp_read(slot, leader, WARP_LANES) == slot && slot < SK_PATCH_SLOTS;
    if (count_bits(warp_ballot(joins)) < MANY_LANES) return true;
    patch_slot total = *part;
#define POOLED(reduce, value) reduce(joins ? (value) : 0)
    total.pixels = POOLED(warp_sum, part->pixels);
    total.first_x = ~POOLED(warp_max, ~part->first_x);
    total.end_x = POOLED(warp_max, part->end_x);
    total.end_y = POOLED(warp_max, part->end_y); // and the leader's row is the first
    total.sum_x = POOLED(warp_sum, part->sum_x);
    total.sum_y = POOLED(warp_sum, part->sum_y);
    if (moments) {
        total.sum_xx = POOLED(warp_sum, part->sum_xx);
        total.sum_yy = POOLED(warp_sum, part->sum_yy);
        total.sum_yx = POOLED(warp_sum, part->sum_yx);
    }
    if (lane_index() == leader) *part = total;
    return !joins || lane_index() == leader;
}

// Runs that find no slot go straight to their regions: with so many components in a tile, they are
// small, and few threads contend for each.
SK_INLINE void measure_runs(const tile *t, const share *own, bool extras) {
    const sk_settings *settings = &t->job->settings;
    const bool moments = extras && settings->moments, shaded = extras && settings->intensity_size;
    const uint32_t beyond = overhang(t, &own->word), y = (uint32_t)SK_MIN(own->r.y, own_line(t));
    const sk_id earlier_rows =
        own->word.starts ? rank_of_image(t, &t->job->roots, own->r.image) : 0;
    for (uint32_t starts = own->word.starts; warp_ballot(starts); starts &= starts - 1) {
        const uint32_t rest = starts | SK_LAST_PIXEL; // idle lanes work on something, and drop it
        const sk_id run = sk_run_at(&own->word, rest), label = starts ? shared_runs()[run] : 0;
        const sk_u64 key = (sk_u64)(earlier_rows + label) << 8 | (own_line(t) - y);
        const uint32_t x = 32 * own_place(t) + lowest_bit_index(rest),
                       length = run_length(&own->word, rest, beyond);
        const bool is_first = label && is_marked(t->job->roots.bits, own->id + (run - own->first));
        const uint32_t slot = label ? find_patch_slot(t, key) : SK_PATCH_SLOTS;
        patch_slot part = slot_of_run(key, x, y, length, moments);
        if (pool_runs(&part, slot, moments) && slot < SK_PATCH_SLOTS)
            add_to_slot(shared_slots(t) + slot, &part, moments);
        if (!label) continue;
        sk_shades shades = {{0, 0}, 0, 0, 0, 0};
        if (shaded)
            shades =
                sk_read_shades(pixel_address(t, &t->stack->intensity, own->r, segment_x(t) + x),
                               t->stack->intensity.strides[SK_X], length, &settings->intensity_type,
                               settings->intensity_size);
        if (slot == SK_PATCH_SLOTS)
            add_to_region(t, &part, &shades, extras);
        else if (shaded)
            sk_add_shades(shared_shades(t) + slot, &shades);
        if (!is_first) continue;
        sk_region *region = region_of(t, key);
        region->image = t->stack->first_image + own->r.image;
        region->label = label;
        region->value = input_at(t, own->r, segment_x(t) + x);
    }
}

// Also paints the labels, if they are wanted: the sums are then done while memory is busy.
SK_INLINE void measure_tile(const sk_job *job, bool extras, variant kind) {
    const tile t = find_tile(job, block_index(), kind);
    const bool fits = table_rows(job) <= job->region_capacity,
               paints = job->settings.action == SK_WRITE_LABELS;
    if (thread_index() < SK_PATCH_SLOTS) {
        const patch_slot empty = {0, 0, ~0u, 0, ~0u, 0, 0, 0, 0, 0, 0};
        const sk_shades none = {{0, 0}, 0, 0, 0, 0};
        shared_slots(&t)[thread_index()] = empty;
        if (extras) shared_shades(&t)[thread_index()] = none;
    }
    const share own = resolve_tile(&t, &job->roots, AS_LABEL);
    if (paints) paint_resolved(&t, &own);
    if (!fits) return;
    measure_runs(&t, &own, extras);
    block_barrier();
    if (thread_index() < SK_PATCH_SLOTS && shared_slots(&t)[thread_index()].key)
        add_to_region(&t, shared_slots(&t) + thread_index(), shared_shades(&t) + thread_index(),
                      extras);
}

SK_INLINE void put_rows(const sk_table_job *table) {
    const sk_job *job = &table->job;
    FOR_GRID(index, table->rows) {
        const sk_region *region = sk_region_at(job->regions, &job->settings, index);
        const sk_tiling *tiling;
        FIND_TILING(tiling, job, stack.first_image, region->image);
        sk_put_row(&table->columns, index, region, &tiling->stack, &job->settings);
    }
}
