// Compares the components of each group: to keep the k largest, or to merge them all into one row
// of a table. Only the GPU knows their number.
//
// A group is dealt into k buckets, and a hash table finds the best of each. Whatever all k of those
// beat is dropped. That settles most calls, and leaves few components for the others to sort.
#pragma once

#include "device/hash.h"
#include "device/sort.cuh"
#include "runs/cuda/jobs.h"
#include "runs/cuda/rank.cuh"
#include "runs/cuda/trace.cuh"

enum { KEY_IMAGE, KEY_VALUE, KEY_SMALLNESS, KEY_ROOT };

SK_INLINE bool in_one_group(const sk_sort_key *a, const sk_sort_key *b) {
    return a->words[KEY_IMAGE] == b->words[KEY_IMAGE] && a->words[KEY_VALUE] == b->words[KEY_VALUE];
}

SK_INLINE void list_keys(const sk_group_job *job) {
    const sk_tiles *tiles = &job->tiles;
    const sk_values values = sk_values_of(&tiles->labelling);
    const uint64_t count = total_bits(&tiles->roots);
    FOR_MARKED(root, word, tiles->ids / 32, tiles->roots.bits[word]) {
        const origin first = trace_in_tiles(tiles, root);
        const uint64_t bits = values.grouped ? input_at(&first.t, first.r, run_x(&first)) : 0;
        const sk_sort_key key = {{(uint64_t)first.t.batch->first_image + first.r.image,
                                  sk_order(&values.type, bits, values.size),
                                  job->by_area ? ~(uint64_t)((const sk_id *)tiles->areas)[root] : 0,
                                  root}};
        const sk_id index = rank_of(&tiles->roots, root);
        job->keys.keys[index] = key;
        order_of(&job->keys, 0, count)[index] = job->buckets ? SK_NO_ID : index;
        order_of(&job->keys, 1, count)[index] = SK_NO_ID;
    }
    if (grid_thread() == 0) *job->keys.count = count;
}

// Finds the slot of a bucket of the component's group, or else a free one, and what it holds. With
// `claim`, the component takes that one. A slot keeps its bucket for good, so a stale load does no
// harm.
SK_INLINE sk_id *find_bucket(const sk_group_job *job, sk_id index, uint32_t bucket, bool claim,
                             sk_id *held) {
    const sk_sort_key *own = &job->keys.keys[index];
    const uint64_t slots = 2 * *job->keys.count;
    const uint64_t name = own->words[KEY_VALUE] +
                          sk_hash_slot(own->words[KEY_IMAGE] * job->buckets + bucket, ~(uint64_t)0);
    for (uint64_t at = sk_hash_slot(name, slots);; at = at + 1 < slots ? at + 1 : 0) {
        sk_id *slot = (sk_id *)job->keys.orders + at;
        *held = *slot;
        if (claim && *held == SK_NO_ID) *held = atomic_swap_if(slot, SK_NO_ID, index);
        if (*held == SK_NO_ID ||
            (*held % job->buckets == bucket && in_one_group(own, &job->keys.keys[*held])))
            return slot;
    }
}

// The best that a thread sees may have been beaten since, which the swap finds out.
SK_INLINE void enter(const sk_group_job *job, sk_id index) {
    sk_id held, *slot = find_bucket(job, index, (uint32_t)(index % job->buckets), true, &held);
    while (held != SK_NO_ID && comes_first(&job->keys.keys[index], &job->keys.keys[held])) {
        const sk_id before = atomic_swap_if(slot, held, index);
        held = before == held ? SK_NO_ID : before;
    }
}

// All threads would start by swapping on a large group's one slot. After a sample has been
// entered, few beat the one that they find.
SK_INLINE void find_best(const sk_group_job *job) {
    const uint64_t count = *job->keys.count, step = job->sampling ? count / grid_threads() + 1 : 1;
    FOR_GRID(index, SK_CEIL_DIV(count, step)) enter(job, (sk_id)(index * step));
}

// SK_NO_ID if the bucket is empty.
SK_INLINE sk_id best_of(const sk_group_job *job, sk_id index, uint32_t bucket) {
    sk_id held;
    find_bucket(job, index, bucket, false, &held);
    return held;
}

SK_INLINE void drop(const sk_group_job *job, const sk_sort_key *own) {
    unmark(job->tiles.roots.bits, (sk_id)own->words[KEY_ROOT]);
}

SK_INLINE void drop_beaten(const sk_group_job *job) {
    FOR_GRID(index, *job->keys.count) {
        const sk_sort_key *own = &job->keys.keys[index];
        bool beaten = true;
        for (uint32_t bucket = 0; beaten && bucket < job->buckets; bucket++) {
            const sk_id best = best_of(job, (sk_id)index, bucket);
            beaten = best != SK_NO_ID && comes_first(&job->keys.keys[best], own);
        }
        if (beaten) drop(job, own);
    }
}

// Makes each group one component.
SK_INLINE void join_groups(const sk_group_job *job) {
    const sk_forest forest = tiles_forest(&job->tiles, job->tiles.labelling.by_value);
    FOR_GRID(index, *job->keys.count) {
        const sk_sort_key *own = &job->keys.keys[index];
        const sk_id first = best_of(job, (sk_id)index, 0);
        if (first == index) continue;
        *sk_entry(forest, (sk_id)own->words[KEY_ROOT]) =
            (sk_id)job->keys.keys[first].words[KEY_ROOT];
        drop(job, own);
    }
}

// Once they are sorted, a component is dropped if the one k places earlier is of its group.
SK_INLINE void drop_past_top_k(const sk_group_job *job) {
    const uint64_t k = job->tiles.labelling.choice.largest;
    const sk_id *order = sorted_order(&job->keys);
    FOR_GRID(index, *job->keys.count) {
        const sk_sort_key *own = &job->keys.keys[order[index]];
        if (index >= k && in_one_group(own, &job->keys.keys[order[index - k]])) drop(job, own);
    }
}
