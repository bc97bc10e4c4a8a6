// Joining the summaries of two boxes that share a face.
#include "blocks/contacts.h"
#include "core/memory.h"
#include "core/status.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const sk_header *parts[2];
    int axis, lower; // the part that comes first along the axis
    sk_fragment_set set;
    uint32_t *indices[2]; // in the set, of each part's fragments
    uint32_t *parents;
} joining;

static skerry_status find_shared_face(joining *join) {
    const sk_box *boxes[] = {&join->parts[0]->subject.box, &join->parts[1]->subject.box};
    int differences = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (boxes[0]->first[axis] == boxes[1]->first[axis] &&
            boxes[0]->end[axis] == boxes[1]->end[axis])
            continue;
        differences++;
        join->axis = axis;
    }
    const int axis = join->axis,
              lower = join->lower = boxes[1]->first[axis] < boxes[0]->first[axis];
    if (differences != 1 || boxes[lower]->end[axis] != boxes[!lower]->first[axis])
        SK_REFUSE("the two summaries do not make a box: they must share one whole face");
    join->set.box = *boxes[lower];
    join->set.box.end[axis] = boxes[!lower]->end[axis];
    return SKERRY_OK;
}

static size_t fragment_count(const sk_header *summary) {
    return summary->bytes[SK_ITEMS] / sizeof(sk_fragment);
}

static skerry_status merge_fragments(joining *join) {
    sk_fragment_set *set = &join->set;
    const size_t counts[] = {fragment_count(join->parts[0]), fragment_count(join->parts[1])};
    const size_t size = sk_carried_region_size(set->frame);
    SK_TRY(sk_fragments_allocate(set, counts[0] + counts[1]));
    if (size && !(set->regions = sk_allocate(set->count, size))) return SKERRY_ERROR_MEMORY;
    if (!(join->parents = sk_allocate(2 * set->count, sizeof *join->parents)))
        return SKERRY_ERROR_MEMORY;
    join->indices[0] = join->parents + set->count;
    join->indices[1] = join->indices[0] + counts[0];

    const sk_fragment *lists[] = {sk_section(join->parts[0], SK_ITEMS),
                                  sk_section(join->parts[1], SK_ITEMS)};
    const char *regions[] = {sk_section(join->parts[0], SK_REGIONS),
                             sk_section(join->parts[1], SK_REGIONS)};
    size_t taken[] = {0, 0};
    for (uint32_t i = 0; i < set->count; i++) {
        const int part =
            taken[0] == counts[0] ||
            (taken[1] < counts[1] && lists[1][taken[1]].first < lists[0][taken[0]].first);
        sk_fragment *fragment = &set->fragments[i];
        *fragment = lists[part][taken[part]];
        fragment->before += sk_count_at(set->parts[!part], fragment->first);
        fragment->part = part;
        if (size) memcpy(set->regions + i * size, regions[part] + taken[part] * size, size);
        join->parents[i] = join->indices[part][taken[part]++] = i;
    }
    return SKERRY_OK;
}

static sk_face face_of(const joining *join, int part, int face) {
    const sk_header *summary = join->parts[part];
    return (sk_face){sk_section(summary, SK_FACE_RUNS + face),
                     summary->bytes[SK_FACE_RUNS + face] / sizeof(sk_face_run),
                     join->indices[part]};
}

// Unites what lies on the far face of one part with what lies on the near face of the other.
static void cross_from(joining *join, int part) {
    const sk_face here = face_of(join, part, 2 * join->axis + 1);
    const sk_face there = face_of(join, !part, 2 * join->axis);
    sk_unite_faces(&join->set, join->parents, join->axis, &here, &there);
}

static void find_roots(joining *join) {
    sk_fragment_set *set = &join->set;
    cross_from(join, join->lower);
    if (set->frame->wrap >> join->axis & 1 && sk_box_spans(set->frame, &set->box, join->axis))
        cross_from(join, !join->lower);
    for (size_t i = 0; i < set->count; i++) { // a parent precedes its children
        const uint32_t parent = join->parents[i];
        set->fragments[i].root = parent == i ? parent : set->fragments[parent].root;
    }
}

// Along the joined axis a face is one part's. Along the others it is made of both.
static skerry_status merge_face(joining *join, int face) {
    sk_face from[] = {face_of(join, 0, face), face_of(join, 1, face)};
    if (face / 2 == join->axis) from[face % 2 ? join->lower : !join->lower].count = 0;
    const size_t count = from[0].count + from[1].count;
    sk_face_run *runs = join->set.runs[face] = sk_allocate(count, sizeof *runs);
    if (!runs) return SKERRY_ERROR_MEMORY;
    join->set.run_counts[face] = count;
    for (size_t i = 0; i < count; i++) {
        sk_face *next =
            &from[!from[0].count || (from[1].count && from[1].runs->first < from[0].runs->first)];
        runs[i] = *next->runs++;
        runs[i].fragment = next->fragments[runs[i].fragment];
        next->count--;
    }
    return SKERRY_OK;
}

static skerry_status record_seam(const joining *join, const sk_header *joined,
                                 skerry_packet *seam) {
    const sk_fragment_set *set = &join->set;
    const void *sections[SK_SECTIONS] = {[SK_LINES] = set->parts[0].entries,
                                         [SK_MORE_LINES] = set->parts[1].entries,
                                         [SK_ITEMS] = set->fragments,
                                         [SK_REGIONS] = set->regions};
    const sk_header header = {
        .kind = SK_SEAM,
        .frame = joined->frame,
        .subject = joined->subject,
        .parts = {join->parts[0]->subject, join->parts[1]->subject},
        .bytes = {[SK_LINES] = join->parts[0]->bytes[SK_LINES],
                  [SK_MORE_LINES] = join->parts[1]->bytes[SK_LINES],
                  [SK_ITEMS] = set->count * sizeof *set->fragments,
                  [SK_REGIONS] = set->kept * sk_carried_region_size(set->frame)}};
    SK_TRY(sk_packet_create(seam, &header));
    for (int section = 0; section < SK_SECTIONS; section++)
        if (sections[section])
            memcpy(sk_section(seam->data, section), sections[section], header.bytes[section]);
    sk_packet_seal(seam->data);
    return SKERRY_OK;
}

static skerry_status join_parts(joining *join, skerry_packet *joined, skerry_packet *seam) {
    sk_fragment_set *set = &join->set;
    if (join->parts[0]->frame.signature != join->parts[1]->frame.signature)
        SK_REFUSE("the two summaries differ in their options, type or whole shape");
    set->frame = &join->parts[0]->frame;
    for (int part = 0; part < 2; part++)
        set->parts[part] = sk_lines_in(join->parts[part], SK_LINES);
    SK_TRY(find_shared_face(join));
    SK_TRY(merge_fragments(join));
    find_roots(join);
    for (int face = 0; face < SK_FACES; face++)
        if (sk_face_is_open(set->frame, &set->box, face)) SK_TRY(merge_face(join, face));
    SK_TRY(sk_settle(set, joined));
    return record_seam(join, joined->data, seam);
}

skerry_status skerry_block_join(const skerry_packet *first, const skerry_packet *second,
                                skerry_packet *joined, skerry_packet *seam) {
    joining join = {0};
    if (!joined || !seam) SK_REFUSE("joined or seam is a null pointer");
    SK_TRY(sk_packet_open(first, SK_SUMMARY, &join.parts[0]));
    SK_TRY(sk_packet_open(second, SK_SUMMARY, &join.parts[1]));
    skerry_packet made[2] = {0};
    const skerry_status status = join_parts(&join, &made[0], &made[1]);
    sk_fragments_release(&join.set);
    free(join.parents);
    sk_packet_deliver(status, &made[0], joined);
    return sk_packet_deliver(status, &made[1], seam);
}
