// Launches the elections and sorts of contest.cuh.
#include "core/status.h"
#include "label/cuda/stages.h"

// `most` is a bound on the number of contenders.
static skerry_status launch_contenders(const pipeline *p, kernel_id id, uint64_t most) {
    enum { CONTEST_BLOCKS = 1024 };
    return launch(p, id, SK_MIN(blocks_for(p, most), CONTEST_BLOCKS));
}

// The roots must have been ranked.
static skerry_status elect_champions(pipeline *p, uint32_t heats, uint64_t most) {
    enum { SAMPLE_BLOCKS = 4 };
    sk_job *job = &p->layout.job;
    job->heats = heats;
    SK_TRY(launch_words(p, KERNEL_list_contenders));
    job->sampling = true;
    SK_TRY(launch(p, KERNEL_elect_champions, SAMPLE_BLOCKS));
    job->sampling = false;
    return launch_contenders(p, KERNEL_elect_champions, most);
}

skerry_status sk_sort_contenders(pipeline *p, uint64_t most) {
    sk_job *job = &p->layout.job;
    job->heats = 0;
    SK_TRY(launch_words(p, KERNEL_list_contenders));
    for (job->sort_pass = 0; (uint64_t)1 << job->sort_pass < most; job->sort_pass++)
        SK_TRY(launch_contenders(p, KERNEL_merge_contenders, most / 2));
    return SKERRY_OK;
}

skerry_status sk_keep_largest_on_gpu(pipeline *p) {
    enum { MOST_HEATS = 32 }; // a contender that is dropped has met the champion of each
    const sk_job *job = &p->layout.job;
    const uint64_t kept = job->settings.largest;
    if (kept <= MOST_HEATS) {
        SK_TRY(rank(p, job->roots));
        SK_TRY(elect_champions(p, (uint32_t)kept, job->ids / 8));
        SK_TRY(launch_contenders(p, KERNEL_drop_outclassed, job->ids / 8));
        if (kept == 1) return SKERRY_OK;
    }
    SK_TRY(rank(p, job->roots));
    SK_TRY(sk_sort_contenders(p, job->ids));
    return launch_contenders(p, KERNEL_drop_contenders, job->ids / 8);
}

skerry_status sk_merge_groups(pipeline *p, uint64_t most) {
    p->layout.job.settings.largest =
        0; // which has been applied, and would make the largest the champion
    SK_TRY(elect_champions(p, 1, most));
    return launch_contenders(p, KERNEL_join_champions, most);
}
