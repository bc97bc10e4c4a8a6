// The fragments of a box, and what becomes of them.
//
// A fragment is the part of a component that is connected within a box. It is settled, that is,
// kept or dropped, in the smallest box where nothing outside can change its fate. Until then it is
// pending, and travels in summaries. Of the settled, only their number in each line travels.
#pragma once

#include "blocks/jobs.h"
#include "blocks/packet.h"

typedef enum {
    SK_UNDECIDED,
    SK_OPEN,     // pending: it reaches an open face
    SK_IN_TOP_K, // pending: it is whole, and so far among the largest
    SK_KEPT,
    SK_DROPPED
} sk_fate;

typedef struct {
    // The start of its first pixel's line, plus its rank among that line's fragments. This sorts as
    // the first pixel does, and needs no search for it.
    uint64_t first;
    uint64_t before;    // the box's kept components that start earlier
    uint64_t area, key; // as far as the options need them
    uint32_t root;      // the earliest fragment that it has been joined to
    uint16_t fate;      // of a root
    uint16_t part;      // which of two joined boxes it comes from
} sk_fragment;

// The fragments of a block, or the pending ones of two boxes that are being joined, in order.
typedef struct {
    const sk_frame *frame;
    sk_box box;
    sk_fragment *fragments;
    size_t count;
    char *regions; // one for each fragment; once settled, one for each root that is kept
    size_t kept;

    sk_lines parts[2];           // of the components that were kept within each of the two
    sk_face_run *runs[SK_FACES]; // of the open faces
    size_t run_counts[SK_FACES];
} sk_fragment_set;

// Fails if the fragments are too many to index.
skerry_status sk_fragments_allocate(sk_fragment_set *set, size_t count);
void sk_fragments_release(sk_fragment_set *set);

// Merges each fragment into its root, settles what can be, and makes the box's summary. The runs
// then name the summary's fragments.
skerry_status sk_settle(sk_fragment_set *set, skerry_packet *summary);

// Gives a verdict for each fragment of a settled set, from the numbering of its box.
void sk_pass_verdicts(const sk_fragment_set *set, const sk_header *numbering, uint64_t *verdicts);

// Copies the regions of the components that start in one part, if `to` is not NULL. Returns their
// size in bytes.
size_t sk_copy_owned(const sk_fragment_set *set, const sk_header *numbering,
                     const uint64_t *verdicts, int part, char *to);
