// Counts pairs at three levels: a thread's run down a column, a block's table, and the call's.
#pragma once

#include "ops/pairs/entries.cuh"

SK_OUT_OF_LINE void add_to_block(const sk_pair_table *table, pair_key key, int counter,
                                 uint32_t count) {
    enum { MOST_PROBES = 4 };
    const uint32_t first = (uint32_t)first_slot(key, THREADS);
    NO_UNROLL
    for (uint32_t probe = 0; probe < MOST_PROBES; probe++) {
        sk_block_entry *entry = (sk_block_entry *)shared_memory() + (first + probe) % THREADS;
        if (!claim_slot(&entry->tag, entry->labels, key)) continue;
        atomic_add(&entry->counters[counter], count);
        return;
    }
    add_to_table(table, key, counter, count);
}

enum { ROWS_AT_ONCE = 4 }; // whose loads are under way together

// Rows past `count` read as background, which makes no pair.
SK_INLINE void load_rows(uint64_t *bits, const char *first, int64_t stride, int64_t count,
                         uint32_t size) {
    UNROLL
    for (int i = 0; i < ROWS_AT_ONCE; i++)
        bits[i] = i < count ? sk_load_bits(first + i * stride, size) : 0;
}

// `at` is the top of the column, indexed by SK_IMAGE to SK_X.
SK_INLINE void count_column(const sk_count_job *job, const int64_t *at, const sk_step *step) {
    const sk_pairing *pairing = &job->walk.pairing;
    const sk_image_batch *batch = &job->walk.batch;
    const sk_view *own = &batch->views[SK_A], *other = &batch->views[SK_B];
    const int64_t z = at[SK_Z] + step->moves[SK_Z], x = at[SK_X] + step->moves[SK_X];
    if (z >= batch->depth || x < 0 || x >= batch->width) return;
    int64_t y = at[SK_Y], end = SK_MIN(y + SK_BAND_ROWS, batch->height);
    sk_clip_to_move(&y, &end, step->moves[SK_Y], batch->height);
    const char *first =
        sk_row_address(own, at[SK_IMAGE], at[SK_Z], y) + at[SK_X] * own->strides[SK_X];
    const char *second =
        sk_row_address(other, at[SK_IMAGE], z, y + step->moves[SK_Y]) + x * other->strides[SK_X];
    const uint64_t image = batch->first_image + at[SK_IMAGE];
    uint64_t run_a = 0, run_b = 0;
    uint32_t length = 0;
    NO_UNROLL
    for (int32_t row = 0, rows = (int32_t)(end - y); row < rows; row += ROWS_AT_ONCE) {
        uint64_t a[ROWS_AT_ONCE], b[ROWS_AT_ONCE];
        SK_WITH_CONSTANT_SIZE(pairing->types[SK_A].size, load_rows, a,
                              first + row * own->strides[SK_Y], own->strides[SK_Y], rows - row);
        SK_WITH_CONSTANT_SIZE(pairing->types[SK_B].size, load_rows, b,
                              second + row * other->strides[SK_Y], other->strides[SK_Y],
                              rows - row);
        UNROLL
        for (int i = 0; i < ROWS_AT_ONCE; i++) {
            if (!sk_make_pair(pairing, pairing->kind, &a[i], &b[i])) continue;
            if (length && (a[i] != run_a || b[i] != run_b)) {
                add_to_block(&job->table, key_of(image, run_a, run_b), step->counter, length);
                length = 0;
            }
            run_a = a[i];
            run_b = b[i];
            length++;
        }
    }
    if (length) add_to_block(&job->table, key_of(image, run_a, run_b), step->counter, length);
}

SK_INLINE void pass_on(const sk_pair_table *table, const sk_block_entry *entry) {
    const pair_key key = {entry->tag, entry->labels[SK_A], entry->labels[SK_B]};
    sk_pair *pair = key.tag ? find_pair(table, key) : NULL;
    UNROLL
    for (int i = 0; i < SK_COUNTERS; i++)
        if (pair && entry->counters[i]) atomic_add(&pair->counters[i], (sk_u64)entry->counters[i]);
}

SK_INLINE void count_pairs(const sk_count_job *job) {
    const sk_image_batch *batch = &job->walk.batch;
    sk_block_entry *own = (sk_block_entry *)shared_memory() + thread_index();
    const sk_block_entry free_slot = {0};
    for (uint64_t column = grid_thread(); column - thread_index() < job->columns;
         column += grid_threads()) {
        *own = free_slot;
        if (block_barrier_any(!thread_index() && is_full(&job->table))) return;
        const uint64_t band = column / batch->width, plane = band / job->bands,
                       image = plane / batch->depth;
        const int64_t at[] = {(int64_t)image, (int64_t)(plane - image * batch->depth),
                              (int64_t)(band - plane * job->bands) * SK_BAND_ROWS,
                              (int64_t)(column - band * batch->width)};
        NO_UNROLL
        for (int step = 0; step < job->walk.step_count; step++) {
            if (column < job->columns) count_column(job, at, &job->walk.steps[step]);
            warp_barrier();
        }
        block_barrier();
        pass_on(&job->table, own);
    }
}
