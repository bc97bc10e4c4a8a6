// Sums each component's region: first within a tile, in shared memory, and then once a tile.
#pragma once

#include "label/cuda/resolve.cuh"

// The entry of a run whose component has a slot is this, plus the slot.
#define IN_SLOT (IN_TILE - 0x10000)

// A patch in coordinates that are small enough for 32 bits: x in the segment, y from `line`.
typedef struct {
    sk_u64 table_row;
    uint32_t line, pixels, first_x, end_x, end_y, sum_x, sum_y, sum_xx, sum_yy, sum_yx;
} patch_slot;

SK_INLINE patch_slot *shared_slots(const tile *t) {
    return (patch_slot *)(shared_runs() + tile_rows(t) * line_stride(t));
}
SK_INLINE sk_shades *shared_shades(const tile *t) {
    return (sk_shades *)(shared_slots(t) + SK_PATCH_SLOTS);
}

SK_INLINE void start_regions(const sk_job *job) {
    const sk_settings *settings = &job->settings;
    FOR_GRID(word, job->ids / 32) {
        FOR_BITS(root, word, job->roots.bits[word]) {
            const origin first = trace_in_job(job, root);
            const sk_id index = rank_of(&job->roots, root);
            sk_region *region = sk_region_at(job->regions, settings, index);
            region->image = first.t.stack->first_image + first.r.image;
            region->label = index + 1 - rank_of_image(&first.t, &job->roots, first.r.image);
            region->value = input_at(&first.t, first.r, run_x(&first));
        }
    }
}

SK_INLINE patch_slot slot_of_run(uint32_t x, uint32_t y, uint32_t length, bool moments) {
    const uint32_t steps = length * (length - 1) / 2, sum_x = x * length + steps;
    const uint32_t sum_xx = moments ? x * (sum_x + steps) + SK_SUM_OF_SQUARES(length) : 0;
    const patch_slot run = {0,          0,      length,         x,        x + length, y + 1, sum_x,
                            y * length, sum_xx, y * y * length, y * sum_x};
    return run;
}

SK_INLINE void add_to_slot(patch_slot *total, const patch_slot *run, bool moments) {
    atomic_add(&total->pixels, run->pixels);
    atomic_min(&total->first_x, run->first_x);
    atomic_max(&total->end_x, run->end_x);
    atomic_max(&total->end_y, run->end_y);
    atomic_add(&total->sum_x, run->sum_x);
    atomic_add(&total->sum_y, run->sum_y);
    if (!moments) return;
    atomic_add(&total->sum_xx, run->sum_xx);
    atomic_add(&total->sum_yy, run->sum_yy);
    atomic_add(&total->sum_yx, run->sum_yx);
}

SK_INLINE void add_to_region(const tile *t, const patch_slot *part, const sk_shades *shades,
                             bool extras) {
    const sk_settings *settings = &t->job->settings;
    const row top = row_at(t, t->first_row + part->line);
    const sk_patch patch = {top.z,        top.y,         (uint64_t)segment_x(t),
                            part->pixels, part->first_x, part->end_x,
                            part->end_y,  part->sum_y,   part->sum_yy,
                            part->sum_yx, part->sum_x,   part->sum_xx};
    sk_region *region = sk_region_at(t->job->regions, settings, part->table_row - 1);
    sk_add_patch(region, &patch, extras && settings->moments);
    if (extras && settings->intensity_size) sk_add_shades(&sk_extras_of(region)->shades, shades);
}

// Gives the tile's components a slot each, while there are any. The rest go straight to their
// regions, run by run: with so many in a tile, they are small.
SK_INLINE void hand_out_slots(const tile *t, const share *own, uint32_t roots, bool extras) {
    for (; roots; roots &= roots - 1) {
        sk_id *entry =
            shared_runs() + own->first + own_place(t) + (lowest_bit_index(roots) << t->lane_shift);
        const uint32_t index = *entry ? atomic_add(shared_tile()->sums, 1u) : SK_PATCH_SLOTS;
        if (index >= SK_PATCH_SLOTS) continue;
        const patch_slot empty = {*entry, own_line(t), 0, SK_SEGMENT_PIXELS, 0, 0, 0, 0, 0, 0, 0};
        const sk_shades none = {{0, 0}, 0, 0, 0, 0};
        shared_slots(t)[index] = empty;
        if (extras) shared_shades(t)[index] = none;
        *entry = IN_SLOT + index;
    }
}

SK_INLINE void measure_tile(const sk_job *job, bool extras, variant kind) {
    const tile t = find_tile(job, block_index(), kind);
    const sk_settings *settings = &job->settings;
    const bool moments = extras && settings->moments, shaded = extras && settings->intensity_size;
    if (thread_index() == 0) shared_tile()->sums[0] = 0;
    block_barrier();
    share own;
    const uint32_t roots = resolve_tile_roots(&t, &own, &job->roots, AS_TABLE_ROW);
    hand_out_slots(&t, &own, roots, extras);
    inherit(&t, &own);

    const uint32_t beyond = overhang(&t, &own.word);
    sk_id run = own.word.before + 1;
    for (uint32_t rest = own.word.starts; rest; rest &= rest - 1, run++) {
        const sk_id entry = shared_runs()[run];
        if (!entry) continue;
        const uint32_t x = 32 * own_place(&t) + lowest_bit_index(rest),
                       length = run_length(&own.word, rest, beyond);
        sk_shades shades = {{0, 0}, 0, 0, 0, 0};
        if (shaded)
            shades =
                sk_read_shades(pixel_address(&t, &t.stack->intensity, own.r, segment_x(&t) + x),
                               t.stack->intensity.strides[SK_X], length, &settings->intensity_type,
                               settings->intensity_size);
        if (entry >= IN_SLOT) {
            patch_slot *total = shared_slots(&t) + (entry - IN_SLOT);
            const patch_slot part = slot_of_run(x, own_line(&t) - total->line, length, moments);
            add_to_slot(total, &part, moments);
            if (shaded) sk_add_shades(shared_shades(&t) + (entry - IN_SLOT), &shades);
        } else {
            patch_slot part = slot_of_run(x, 0, length, moments);
            part.table_row = entry;
            part.line = own_line(&t);
            add_to_region(&t, &part, &shades, extras);
        }
    }
    block_barrier();
    if (thread_index() < SK_MIN(shared_tile()->sums[0], (uint32_t)SK_PATCH_SLOTS))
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
