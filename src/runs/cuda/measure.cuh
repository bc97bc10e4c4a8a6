// Sums each component's region: first within a tile, in shared memory, and then once a tile.
#pragma once

#include "runs/cuda/paint.cuh"
#include "runs/cuda/top_k.cuh"

// A patch in coordinates that are small enough for 32 bits: x from the start of the segment, and y
// from the first line that the tile has of the plane.
typedef struct {
    sk_u64 key; // the table's row, counted from 1, and in the low byte that first line; 0 if free
    uint32_t pixels, first_x, end_x, first_y, end_y, sum_x, sum_y, sum_xx, sum_yy, sum_yx;
} patch_slot;

SK_INLINE patch_slot *shared_slots(const tile *t) {
    return (patch_slot *)(shared_runs() + tile_rows(t) * line_stride(t));
}
SK_INLINE sk_intensity_sums *shared_intensities(const tile *t) {
    return (sk_intensity_sums *)(shared_slots(t) + SK_PATCH_SLOTS);
}

SK_INLINE void clear_regions(const sk_measure_job *job) {
    const uint64_t rows = total_bits(&job->tiles.roots);
    const uint4 zero = {0, 0, 0, 0};
    write_counts(&job->tiles, &job->tiles.roots, &job->counts, GENERAL);
    if (rows > job->capacity) return;
    FOR_GRID(index, rows * (sk_region_size(&job->summing) / sizeof zero))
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
// A slot that looks free may have just been taken, which the swap finds out.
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

SK_INLINE sk_region *region_of(const sk_measure_job *job, sk_u64 key) {
    return sk_region_at(job->regions, &job->summing, (key >> 8) - 1);
}

SK_INLINE void add_to_region(const sk_measure_job *job, const tile *t, const patch_slot *part,
                             bool moments) {
    const uint32_t line = (uint32_t)part->key % 256;
    const tile seen = seen_from(t, line);
    const row top = row_at(t, seen.first_row + line);
    const sk_patch patch = {top.z,         top.y,         (uint64_t)segment_x(&seen),
                            part->pixels,  part->first_x, part->end_x,
                            part->first_y, part->end_y,   part->sum_y,
                            part->sum_yy,  part->sum_yx,  part->sum_x,
                            part->sum_xx};
    sk_add_patch(region_of(job, part->key), &patch, moments);
}

// Atomics on one address take turns. So when many lanes have the slot that the first one has, as in
// a large component, that lane takes their sums.
typedef struct {
    bool happens, joins, leads;
} pool;

SK_INLINE pool find_pool(uint32_t slot, uint32_t many_lanes) {
    const uint32_t leader = lowest_bit_index(warp_ballot(slot < SK_PATCH_SLOTS) | SK_LAST_PIXEL);
    const bool joins = warp_read(slot, leader, WARP_LANES) == slot && slot < SK_PATCH_SLOTS;
    const pool found = {count_bits(warp_ballot(joins)) >= many_lanes, joins,
                        lane_index() == leader};
    return found;
}

// Returns whether this lane's run is left to add.
SK_INLINE bool pool_runs(patch_slot *part, uint32_t slot, bool moments) {
    const pool lanes = find_pool(slot, 6);
    if (!lanes.happens) return true;
    patch_slot total = *part;
#define POOLED(reduce, value) reduce(lanes.joins ? (value) : 0)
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
    if (lanes.leads) *part = total;
    return !lanes.joins || lanes.leads;
}

// This thread's line within the tile's part of its plane.
SK_INLINE uint32_t patch_y(const tile *t, const share *own) {
    return (uint32_t)SK_MIN(own->r.y, own_line(t));
}

// A patch's key is this, plus its label times 256.
SK_INLINE sk_u64 first_key(const tile *t, const share *own) {
    const sk_id earlier_rows =
        own->word.foreground ? rank_of_image(t, &t->tiles->roots, own->r.image) : 0;
    return (sk_u64)earlier_rows << 8 | (own_line(t) - patch_y(t, own));
}

// Runs that find no slot go straight to their regions: with so many components in a tile, they are
// small, and few threads contend for each.
SK_INLINE void measure_runs(const sk_measure_job *job, const tile *t, const share *own,
                            bool moments) {
    const uint32_t beyond = overhang(t, &own->word), y = patch_y(t, own);
    const sk_u64 keys = first_key(t, own);
    for (uint32_t starts = own->word.starts; warp_ballot(starts); starts &= starts - 1) {
        const uint32_t rest = starts | SK_LAST_PIXEL; // idle lanes work on something, and drop it
        const sk_id run = sk_run_at(&own->word, rest), label = starts ? shared_runs()[run] : 0;
        const sk_u64 key = keys + ((sk_u64)label << 8);
        const uint32_t x = 32 * own_place(t) + lowest_bit_index(rest),
                       length = run_length(&own->word, rest, beyond);
        const bool is_first =
            label && is_marked(t->tiles->roots.bits, own->id + (run - own->first));
        const uint32_t slot = label ? find_patch_slot(t, key) : SK_PATCH_SLOTS;
        patch_slot part = slot_of_run(key, x, y, length, moments);
        if (pool_runs(&part, slot, moments) && slot < SK_PATCH_SLOTS)
            add_to_slot(shared_slots(t) + slot, &part, moments);
        if (label && slot == SK_PATCH_SLOTS) add_to_region(job, t, &part, moments);
        if (!is_first) continue;
        sk_region *region = region_of(job, key);
        region->image = t->batch->first_image + own->r.image;
        region->label = label;
        region->value = input_at(t, own->r, segment_x(t) + x);
    }
}

// ---- Intensities. Each thread reads those of its own word, a piece of a run at a time. ----

// `size` is a constant, and the elements are aligned to it. Masking tells the compiler so.
SK_INLINE sk_intensity_sums read_sized(const char *pixel, int64_t stride, uint32_t count,
                                       const sk_rule *type, uint32_t size) {
    const uint64_t aligned = ~(uint64_t)(size - 1);
    const sk_rule narrow = {0,
                            0,
                            type->sign & sk_all_bits(size),
                            size > 1 ? type->infinity & sk_all_bits(size) : 0,
                            false,
                            false,
                            type->is_bool};
    return sk_sum_intensities(pixel - ((uintptr_t)pixel & ~aligned), (int64_t)(stride & aligned),
                              count, &narrow, size);
}

SK_INLINE sk_intensity_sums sum_intensities(const sk_summing *summing, const char *pixel,
                                            int64_t stride, uint32_t count) {
    const sk_rule *type = &summing->intensity_type;
    const uint32_t size = summing->intensity_size;
    if (size == 8 || ((uintptr_t)pixel | stride) & (size - 1))
        return sk_sum_intensities(pixel, stride, count, type, size);
    return size == 4   ? read_sized(pixel, stride, count, type, 4)
           : size == 2 ? read_sized(pixel, stride, count, type, 2)
                       : read_sized(pixel, stride, count, type, 1);
}

// Returns whether this lane's intensities are left to add.
SK_INLINE bool pool_intensities(sk_intensity_sums *part, uint32_t slot) {
    const pool lanes = find_pool(slot, 12);
    if (!lanes.happens) return true;
    const sk_intensity_sums none = {{0, 0}, 0, 0, 0, 0};
    sk_intensity_sums total = lanes.joins ? *part : none;
    total.has_nan = warp_ballot(total.has_nan);
    NO_UNROLL
    for (uint32_t step = 1; step < WARP_LANES; step *= 2) {
        const uint32_t lane = lane_index() ^ step;
        const sk_u64 low = warp_read_long(total.total.low, lane),
                     not_least = warp_read_long(total.not_least, lane),
                     greatest = warp_read_long(total.greatest, lane);
        total.total.low += low;
        total.total.high +=
            warp_read((uint32_t)total.total.high, lane, WARP_LANES) + (total.total.low < low);
        total.real_total += warp_read_real(total.real_total, lane);
        total.not_least = SK_MAX(total.not_least, not_least);
        total.greatest = SK_MAX(total.greatest, greatest);
    }
    if (lanes.leads) *part = total;
    return !lanes.joins || lanes.leads;
}

SK_INLINE void measure_intensities(const sk_measure_job *job, const tile *t, const share *own) {
    const sk_u64 keys = first_key(t, own);
    const sk_view *view = &t->batch->views[SK_INTENSITY];
    const int64_t stride = view->strides[SK_X];
    const char *pixels = own->word.foreground
                             ? pixel_address(t, view, own->r, segment_x(t) + 32 * own_place(t))
                             : NULL;
    for (uint32_t pieces = own->word.starts | (own->word.foreground & 1); warp_ballot(pieces);
         pieces &= pieces - 1) {
        const sk_id label = pieces ? shared_runs()[sk_run_at(&own->word, pieces)] : 0;
        const sk_u64 key = keys + ((sk_u64)label << 8);
        const uint32_t slot = label ? find_patch_slot(t, key) : SK_PATCH_SLOTS;
        sk_intensity_sums part = {{0, 0}, 0, 0, 0, 0};
        if (label)
            part = sum_intensities(&job->summing, pixels + lowest_bit_index(pieces) * stride,
                                   stride, run_length(&own->word, pieces, 0));
        if (pool_intensities(&part, slot) && slot < SK_PATCH_SLOTS)
            sk_add_intensities(shared_intensities(t) + slot, &part);
        if (label && slot == SK_PATCH_SLOTS)
            sk_add_intensities(&sk_extras_of(region_of(job, key))->intensities, &part);
    }
}

// Also paints the labels, if they are wanted: the sums are then done while memory is busy.
SK_INLINE void measure_tile(const sk_measure_job *job, bool extras, variant kind) {
    const sk_tiles *tiles = &job->tiles;
    const tile t = find_tile(tiles, block_index(), kind);
    const bool fits = total_bits(&tiles->roots) <= job->capacity;
    if (thread_index() < SK_PATCH_SLOTS) {
        const patch_slot empty = {0, 0, ~0u, 0, ~0u, 0, 0, 0, 0, 0, 0};
        const sk_intensity_sums none = {{0, 0}, 0, 0, 0, 0};
        shared_slots(&t)[thread_index()] = empty;
        if (extras) shared_intensities(&t)[thread_index()] = none;
    }
    const share own = resolve_tile(&t, &tiles->roots, AS_LABEL);
    if (job->paints) paint_resolved(&t, &own, true);
    if (!fits) return;
    const bool moments = extras && job->summing.moments,
               has_intensities = extras && job->summing.intensity_size;
    measure_runs(job, &t, &own, moments);
    if (has_intensities) measure_intensities(job, &t, &own);
    block_barrier();
    const patch_slot *part = shared_slots(&t) + thread_index();
    if (thread_index() >= SK_PATCH_SLOTS || !part->key) return;
    add_to_region(job, &t, part, moments);
    if (has_intensities)
        sk_add_intensities(&sk_extras_of(region_of(job, part->key))->intensities,
                           shared_intensities(&t) + thread_index());
}

// Rows by value go in the order of the sorted keys. That keeps each image's rows in their range, so
// the region that had a row's place has the number for it.
SK_INLINE void put_rows(const sk_table_job *job) {
    const sk_summing *summing = &job->measuring.summing;
    const sk_id *order = job->keys.keys ? sorted_order(&job->keys) : NULL;
    FOR_GRID(index, job->rows) {
        const sk_region *region = sk_region_at(job->regions, summing, order ? order[index] : index);
        const uint64_t number = sk_region_at(job->regions, summing, index)->label;
        const sk_tiling *tiling;
        FIND_TILING(tiling, &job->tiles, batch.first_image, region->image);
        sk_put_row(&job->columns, index, &job->measuring, region,
                   order ? sk_label_of_value(&job->measuring, region->value, number) : number,
                   &tiling->batch);
    }
}

SK_INLINE void copy_slot(const sk_table_job *job) {
    const sk_id *order = job->keys.keys ? sorted_order(&job->keys) : NULL;
    FOR_GRID(index, job->rows) {
        ((uint64_t *)*job->columns.cells)[index] = *sk_slot_of(
            job->regions, &job->measuring.summing, order ? order[index] : index, job->slot);
    }
}
