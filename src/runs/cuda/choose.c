// Launches the stages that choose components, and that compare those of a group.
#include "runs/cuda/launches.h"
#include "runs/cuda/pipeline.h"

// `most` is a bound on the number of components.
static skerry_status find_best(const sk_pipeline *p, const sk_group_job *job, uint64_t most) {
    enum { SAMPLE_BLOCKS = 4 };
    sk_group_job sample = *job;
    sample.sampling = true;
    SK_TRY(launch_list_keys(p->on, sk_blocks_for_words(p), job));
    SK_TRY(launch_find_best(p->on, SAMPLE_BLOCKS, &sample));
    return launch_find_best(p->on, sk_blocks_for_keys(p->on, most), job);
}

skerry_status sk_sort_roots(const sk_pipeline *p, const sk_sorting *keys, bool by_area,
                            uint64_t most) {
    const sk_group_job job = {p->layout.tiles, *keys, by_area};
    SK_TRY(launch_list_keys(p->on, sk_blocks_for_words(p), &job));
    return sk_sort(p->on, keys, most);
}

skerry_status sk_join_groups(const sk_pipeline *p, const sk_sorting *keys, uint64_t most) {
    const sk_group_job job = {p->layout.tiles, *keys, .buckets = 1};
    SK_TRY(find_best(p, &job, most));
    return launch_join_groups(p->on, sk_blocks_for_keys(p->on, most), &job);
}

static skerry_status keep_top_k(const sk_pipeline *p, uint64_t k) {
    enum { MOST_BUCKETS = 32 }; // a component that is dropped has met the best of each
    const sk_tiles *tiles = &p->layout.tiles;
    const sk_group_job job = {*tiles, p->layout.top_k, true, (uint32_t)SK_MIN(k, MOST_BUCKETS)};
    const uint64_t likely = tiles->ids / 8, blocks = sk_blocks_for_keys(p->on, likely);
    if (k <= MOST_BUCKETS) {
        SK_TRY(sk_rank(p->on, &tiles->roots));
        SK_TRY(find_best(p, &job, likely));
        SK_TRY(launch_drop_beaten(p->on, blocks, &job));
        if (k == 1) return SKERRY_OK;
    }
    SK_TRY(sk_rank(p->on, &tiles->roots));
    SK_TRY(sk_sort_roots(p, &job.keys, true, tiles->ids));
    return launch_drop_past_top_k(p->on, blocks, &job);
}

skerry_status sk_choose_roots(const sk_pipeline *p, uint64_t *marks, uint64_t mark) {
    const sk_tiles *tiles = &p->layout.tiles;
    if (!tiles->areas) return SKERRY_OK;
    SK_TRY(launch_gather_facts(p->on, sk_blocks_for_words(p), tiles));
    const sk_choose_job job = {*tiles, marks, mark};
    const sk_choice *choice = &tiles->labelling.choice;
    if (marks || sk_can_fail(choice))
        SK_TRY(launch_choose_roots(p->on, sk_blocks_for_words(p), &job));
    return choice->largest ? keep_top_k(p, choice->largest) : SKERRY_OK;
}
