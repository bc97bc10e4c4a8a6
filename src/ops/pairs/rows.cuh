// From the hash table to sorted rows.
#pragma once

#include "device/sort.cuh"
#include "ops/pairs/entries.cuh"

// An object's size is kept with the pair of it and the background.
SK_INLINE pair_key key_of_object(uint64_t image, const sk_pair *pair, int side) {
    return key_of(image, side == SK_A ? pair->labels[SK_A] : 0,
                  side == SK_B ? pair->labels[SK_B] : 0);
}

// Also adds the sizes up. The pairs that this puts in the table share no pixels.
SK_INLINE void list_pairs(const sk_rows_job *job) {
    const sk_pairing *pairing = &job->pairing;
    const sk_pair_table *table = &job->table;
    if (is_full(table)) return;
    FOR_GRID(slot, table->slots) {
        const sk_pair_entry *entry = &table->entries[slot];
        if (!entry->tag || (sk_needs_sizes(pairing) && !entry->pair.counters[SK_SHARED])) continue;
        const sk_pair *pair = &entry->pair;
        const uint64_t image = entry->tag >> TAG_FLAGS;
        for (int side = SK_A; side < SK_SIDES && sk_needs_sizes(pairing); side++)
            if (pair->labels[side])
                add_to_table(table, key_of_object(image, pair, side), SK_SIZE_OF_A + side,
                             pair->counters[SK_SHARED]);
        if (!sk_has_row(pairing, pair)) continue;
        const uint64_t row = atomic_add((sk_u64 *)table->rows.count, (sk_u64)1) & ~SK_TABLE_IS_FULL;
        const sk_sort_key key = {{image, sk_label_order(&pairing->types[SK_A], pair->labels[SK_A]),
                                  sk_label_order(&pairing->types[SK_B], pair->labels[SK_B]), slot}};
        table->rows.keys[row] = key;
        ((sk_id *)table->rows.orders)[row] = (sk_id)row;
    }
}

SK_INLINE void put_pairs(const sk_rows_job *job) {
    const sk_pair_table *table = &job->table;
    const sk_id *order = sorted_order(&table->rows);
    FOR_GRID(index, *table->rows.count) {
        const sk_sort_key key = table->rows.keys[order[index]];
        const uint64_t image = key.words[0];
        sk_pair pair = table->entries[key.words[3]].pair;
        UNROLL
        for (int side = SK_A; side < SK_SIDES; side++)
            if (sk_needs_sizes(&job->pairing) && pair.labels[side])
                pair.counters[SK_SIZE_OF_A + side] =
                    find_pair(table, key_of_object(image, &pair, side))
                        ->counters[SK_SIZE_OF_A + side];
        const union {
            sk_pair_row row;
            uint64_t cells[SK_PAIR_CELLS];
        } made = {sk_row_of_pair(&job->pairing, image, &pair)};
        UNROLL
        for (int cell = 0; cell < SK_PAIR_CELLS; cell++)
            if (job->cells[cell]) job->cells[cell][index * job->row_stride] = made.cells[cell];
    }
}
