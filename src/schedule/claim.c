// Claiming bundles. A group's lanes take its largest pieces from the front of its queue, and idle
// lanes of other groups take the smallest from the back. Both ends share one atomic word.
#include "schedule/run.h"

// Long enough to hide the cost of a claim, or of a bundle on a GPU.
#define THREAD_BUNDLE_SECONDS 25e-6
#define GPU_BUNDLE_SECONDS 60e-6

// Short enough for a lone host thread to notice an interrupt soon.
#define LONE_BUNDLE_SECONDS 5e-3

static uint64_t to_word(sk_claim range) { return (uint64_t)range.first << 32 | range.end; }
static sk_claim from_word(uint64_t word) { return (sk_claim){word >> 32, (uint32_t)word}; }

void sk_set_queue(sk_group *group, sk_claim range) { group->ends = to_word(range); }

static double seconds_of(const sk_run *run, sk_claim range) {
    return run->before[range.end] - run->before[range.first];
}

// Bundles shrink with the work that is left, so that lanes finish together.
static double bundle_seconds(const sk_run *run, const sk_group *group, double left) {
    bool alone = group->width == 1;
    for (const sk_group *other = run->groups; other < run->groups + run->group_count; other++)
        alone &= other == group || !other->count;
    if (alone && !group->moves && !group->location && !run->work->own_threads)
        return LONE_BUNDLE_SECONDS;
    if (!group->moves && (alone || (group->location && run->work->kind != SK_USER_TASKS)))
        return INFINITY; // one launch
    if (group->location) return fmax(left / 4, GPU_BUNDLE_SECONDS);
    if (run->work->own_threads) return left; // its threads need all of it to share
    return fmin(left / (4 * group->width), THREAD_BUNDLE_SECONDS);
}

static double bundle_bytes(const sk_group *group) {
    enum { HOST_BUNDLE_BYTES = 1 << 20 };
    return group->location ? (double)group->lane->bundle_bytes : HOST_BUNDLE_BYTES;
}

static sk_claim front_of(const sk_run *run, const sk_group *group, sk_claim queue) {
    const double seconds = bundle_seconds(run, group, seconds_of(run, queue));
    sk_claim bundle = {queue.first, queue.first + 1};
    double bytes = sk_moved_bytes(&run->demands[run->order[bundle.first]], group);
    for (; bundle.end < queue.end && seconds_of(run, bundle) < seconds; bundle.end++) {
        bytes += sk_moved_bytes(&run->demands[run->order[bundle.end]], group);
        if (bytes > bundle_bytes(group)) break;
    }
    return bundle;
}

// As many pieces as `thief` would finish before their owner did.
static sk_claim back_of(const sk_run *run, const sk_group *owner, sk_claim queue,
                        const sk_group *thief, double backlog) {
    const double seconds = bundle_seconds(run, thief, seconds_of(run, queue) / owner->width);
    sk_claim bundle = {queue.end, queue.end};
    for (double taken = 0, bytes = 0; bundle.first > queue.first; bundle.first--) {
        const uint32_t piece = run->order[bundle.first - 1];
        const bool full = taken >= seconds;
        taken += sk_cost(run, piece, thief);
        bytes += sk_moved_bytes(&run->demands[piece], thief);
        const double owners = seconds_of(run, (sk_claim){queue.first, bundle.first}) / owner->width;
        if (backlog + sk_latency(thief) + taken >= sk_latency(owner) + owners ||
            (bundle.first < bundle.end && (full || bytes > bundle_bytes(thief))))
            break;
    }
    return bundle;
}

static sk_claim take(const sk_run *run, sk_group *owner, const sk_group *taker, double backlog) {
    for (uint64_t word = owner->ends;;) {
        sk_claim queue = from_word(word), bundle;
        if (queue.first == queue.end) return queue;
        if (owner == taker) {
            bundle = front_of(run, owner, queue);
            queue.first = bundle.end;
        } else {
            bundle = back_of(run, owner, queue, taker, backlog);
            queue.end = bundle.first;
        }
        if (bundle.first == bundle.end ||
            atomic_compare_exchange_weak(&owner->ends, &word, to_word(queue)))
            return bundle;
    }
}

sk_claim sk_claim_bundle(sk_run *run, sk_group *group, double backlog) {
    sk_claim bundle = take(run, group, group, backlog);
    for (int i = 0; i < run->group_count && bundle.first == bundle.end; i++)
        if (&run->groups[i] != group) bundle = take(run, &run->groups[i], group, backlog);
    return bundle;
}
