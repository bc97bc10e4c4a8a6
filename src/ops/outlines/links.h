// Links the ends of runs into rings, each run by itself, so that no step walks along a border.
//
// A ring goes down left ends and up right ends. Where a run touches no other, it passes from one
// end to the other; where two touch the same run, it crosses the gap between them:
//
//     L-------R      L---R   L---R
//       L---R          L-------R
//
// A part is the runs of one polygon. Only runs of one part are linked. Through corners, parts
// connect by faces alone, so a link across a corner always divides two rings, and no ring touches
// itself.
#pragma once

#include "image/labelled_run.h"
#include "runs/forest.h"

typedef struct {
    sk_labelled_run *runs;
    uint32_t count;
    bool centres;
    uint32_t *below; // for each run: the first of the next row that could touch it, or a later one
    uint32_t *parts; // for each run: its parent in a forest, and then its part's first run
    uint32_t *next;  // for each end
} sk_links;

// Ends are numbered in C order too.
SK_INLINE uint32_t sk_left_end(uint32_t run) { return 2 * run; }
SK_INLINE uint32_t sk_right_end(uint32_t run) { return 2 * run + 1; }
SK_INLINE uint32_t sk_run_of_end(uint32_t end) { return end / 2; }
SK_INLINE bool sk_is_right(uint32_t end) { return end % 2; }

// Makes a run a part and a ring of its own.
SK_INLINE void sk_begin_run(const sk_links *links, uint32_t run, uint32_t below) {
    links->below[run] = below;
    links->parts[run] = run;
    links->next[sk_right_end(run)] = sk_left_end(run);
}

// Loops over the runs of the next row that touch `own`, if only at a corner.
#define SK_FOR_LOWER(lower, links, run, own)                                                       \
    for (uint32_t lower = (links)->below[run];                                                     \
         ((links)->runs[lower].y == (own).y + 1) & ((links)->runs[lower].first <= (own).end);      \
         (lower)++)

// It never runs with wide indices.
SK_INLINE void sk_join_parts(const sk_links *links, uint32_t run) {
    const sk_forest forest = {(sk_id *)links->parts, 0};
    const sk_labelled_run own = links->runs[run];
    SK_FOR_LOWER(lower, links, run, own) {
        const sk_labelled_run other = links->runs[lower];
        sk_id adopter;
        if (other.label == own.label &&
            (links->centres || (other.first < own.end && other.end > own.first)))
            sk_unite(forest, links->parts[run], lower,
                     &adopter); // from the parent, for shallow trees
    }
}

// The nearest run of the same part and row, to one side, that touches `lower` too. 0 if none does.
SK_INLINE uint32_t sk_run_beside(const sk_links *links, uint32_t run, int side, uint32_t lower) {
    const sk_labelled_run *runs = links->runs;
    for (uint32_t other = run + side;
         (runs[other].y == runs[run].y) &
         (side < 0 ? runs[other].end >= runs[lower].first : runs[other].first <= runs[lower].end);
         other += side)
        if (links->parts[other] == links->parts[run]) return other;
    return 0;
}

// Settles where rings go along the line below a run.
SK_INLINE void sk_link_run(const sk_links *links, uint32_t run) {
    const sk_labelled_run own = links->runs[run];
    uint32_t from = sk_left_end(run);
    SK_FOR_LOWER(lower, links, run, own) {
        if (links->parts[lower] != links->parts[run]) continue;
        const uint32_t before = sk_run_beside(links, run, -1, lower);
        links->next[from] = before ? sk_right_end(before) : sk_left_end(lower);
        from = sk_right_end(lower);
    }
    if (!sk_is_right(from) || !sk_run_beside(links, run, 1, sk_run_of_end(from)))
        links->next[from] = sk_right_end(run);
}
