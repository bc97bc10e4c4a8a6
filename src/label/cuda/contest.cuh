// Compares the components that share an image and a value: to keep the largest, or to merge them
// all into one row of a table. They are called contenders, and only the GPU knows their number.
//
// An election in a hash table finds each group's best, its champion. That settles most calls, and
// leaves few contenders for the others to sort.
#pragma once

#include "label/cuda/rank.cuh"
#include "label/cuda/trace.cuh"
#include "label/hash.h"

// What a sort has made of `count` contenders after some passes.
SK_INLINE sk_id *order_of(const sk_job *job, uint32_t passes, uint64_t count) {
    return (sk_id *)job->orders + passes % 2 * count;
}

// Without `largest`, all count as equally large, so the earliest is best.
SK_INLINE void list_contenders(const sk_job *job) {
    const sk_settings *settings = &job->settings;
    const uint64_t count = rank_of(&job->roots, (sk_id)job->ids);
    FOR_MARKED(root, word, job->ids / 32, job->roots.bits[word]) {
        const origin first = trace_in_job(job, root);
        const uint64_t bits = settings->by_value ? input_at(&first.t, first.r, run_x(&first)) : 0;
        const sk_contender entry = {(uint64_t)first.t.stack->first_image + first.r.image,
                                    sk_order(&settings->rule, bits, settings->input_size),
                                    settings->largest ? ((const sk_id *)job->areas)[root] : 0,
                                    root};
        const sk_id index = rank_of(&job->roots, root);
        job->contenders[index] = entry;
        order_of(job, 0, count)[index] = job->heats ? SK_NO_ID : index;
        order_of(job, 1, count)[index] = SK_NO_ID;
    }
    if (grid_thread() == 0) *job->contender_count = count;
}

// ---- Elections. To keep k components, a group is dealt into k heats, each with a champion. ----

// Finds the slot of a heat of the contender's group, or else a free one, and what it holds. With
// `claim`, the contender takes that one. A slot keeps its heat for good, so a stale load does no
// harm.
SK_INLINE sk_id *find_heat(const sk_job *job, sk_id index, uint32_t heat, bool claim, sk_id *held) {
    const sk_contender *own = &job->contenders[index];
    const uint64_t slots = 2 * *job->contender_count;
    const uint64_t name = own->key + sk_hash_slot(own->image * job->heats + heat, ~(uint64_t)0);
    for (uint64_t at = sk_hash_slot(name, slots);; at = at + 1 < slots ? at + 1 : 0) {
        sk_id *slot = (sk_id *)job->orders + at;
        *held = *slot;
        if (claim && *held == SK_NO_ID) *held = atomic_swap_if(slot, SK_NO_ID, index);
        if (*held == SK_NO_ID ||
            (*held % job->heats == heat && sk_compete(own, &job->contenders[*held])))
            return slot;
    }
}

// The champion that a thread sees may have been beaten since, which the swap finds out.
SK_INLINE void challenge(const sk_job *job, sk_id index) {
    sk_id held, *slot = find_heat(job, index, (uint32_t)(index % job->heats), true, &held);
    while (held != SK_NO_ID && sk_comes_first(&job->contenders[index], &job->contenders[held])) {
        const sk_id before = atomic_swap_if(slot, held, index);
        held = before == held ? SK_NO_ID : before;
    }
}

// All threads would start by swapping on a large group's one slot. After a sample has been
// entered, few beat the champion that they find.
SK_INLINE void elect_champions(const sk_job *job) {
    const uint64_t count = *job->contender_count,
                   step = job->sampling ? count / grid_threads() + 1 : 1;
    FOR_GRID(index, SK_CEIL_DIV(count, step)) challenge(job, (sk_id)(index * step));
}

// SK_NO_ID if the heat is empty.
SK_INLINE sk_id champion_of(const sk_job *job, sk_id index, uint32_t heat) {
    sk_id held;
    find_heat(job, index, heat, false, &held);
    return held;
}

SK_INLINE void unmark(const sk_job *job, const sk_contender *own) {
    atomic_and(job->roots.bits + own->id / 32, ~(1u << own->id % 32));
}

// Drops those that are beaten by the champion of every heat.
SK_INLINE void drop_outclassed(const sk_job *job) {
    FOR_GRID(index, *job->contender_count) {
        const sk_contender *own = &job->contenders[index];
        bool beaten = true;
        for (uint32_t heat = 0; beaten && heat < job->heats; heat++) {
            const sk_id champion = champion_of(job, (sk_id)index, heat);
            beaten = champion != SK_NO_ID && sk_comes_first(&job->contenders[champion], own);
        }
        if (beaten) unmark(job, own);
    }
}

// Makes each group one component.
SK_INLINE void join_champions(const sk_job *job) {
    FOR_GRID(index, *job->contender_count) {
        const sk_contender *own = &job->contenders[index];
        const sk_id champion = champion_of(job, (sk_id)index, 0);
        if (champion == index) continue;
        *sk_entry(job_forest(job, job->settings.by_value), (sk_id)own->id) =
            (sk_id)job->contenders[champion].id;
        unmark(job, own);
    }
}

// ---- A merge sort. ----

// Merges neighbouring sorted stretches. Each entry finds its place by a search in the other one.
SK_INLINE void merge_contenders(const sk_job *job) {
    const uint64_t count = *job->contender_count, length = (uint64_t)1 << job->sort_pass;
    const sk_id *from = order_of(job, job->sort_pass, count);
    sk_id *to = order_of(job, job->sort_pass + 1, count);
    if (length >= count) return;
    FOR_GRID(index, count) {
        const sk_contender own = job->contenders[from[index]];
        const uint64_t other = (index & ~(length - 1)) ^ length,
                       others = other < count ? SK_MIN(count - other, length) : 0;
        size_t ahead;
        SK_LAST_WHERE(ahead, others + 1,
                      sk_comes_first(&job->contenders[from[other + ahead - 1]], &own));
        to[(index & ~length) + ahead] = from[index];
    }
}

// The indices of the contenders, once they are sorted.
SK_INLINE const sk_id *sorted_order(const sk_job *job) {
    uint32_t passes = 0;
    while ((uint64_t)1 << passes < *job->contender_count) passes++;
    return order_of(job, passes, *job->contender_count);
}

SK_INLINE void drop_contenders(const sk_job *job) {
    const uint64_t largest = job->settings.largest;
    const sk_id *order = sorted_order(job);
    FOR_GRID(index, *job->contender_count) {
        const sk_contender *own = &job->contenders[order[index]];
        if (index >= largest && sk_compete(own, &job->contenders[order[index - largest]]))
            unmark(job, own);
    }
}
