// Settling fragments on the way up the tree of joins, and labelling them on the way down.
#include "blocks/fragments.h"

#include "core/memory.h"
#include "core/status.h"
#include "runs/cpu/top_k.h"

#include <stdlib.h>
#include <string.h>

skerry_status sk_fragments_allocate(sk_fragment_set *set, size_t count) {
    if (count >= UINT32_MAX)
        return sk_fail(SKERRY_ERROR_MEMORY, "a block or a seam has 2^32 components or more");
    set->count = count;
    set->fragments = sk_allocate(count, sizeof *set->fragments);
    return set->fragments ? SKERRY_OK : SKERRY_ERROR_MEMORY;
}

void sk_fragments_release(sk_fragment_set *set) {
    free(set->fragments);
    free(set->regions);
    for (int face = 0; face < SK_FACES; face++) free(set->runs[face]);
}

static bool is_pending(const sk_fragment *fragment) {
    return fragment->fate == SK_OPEN || fragment->fate == SK_IN_TOP_K;
}

static sk_region *region_of(const sk_fragment_set *set, size_t fragment) {
    return sk_region_at(set->regions, &set->frame->measuring.summing, fragment);
}

static void merge_into_roots(sk_fragment_set *set) {
    sk_fragment *fragments = set->fragments;
    for (size_t i = 0; i < set->count; i++) {
        const uint32_t root = fragments[i].root;
        if (root == i) continue;
        fragments[root].area += fragments[i].area;
        if (set->frame->measured)
            sk_merge_regions(region_of(set, root), region_of(set, i),
                             &set->frame->measuring.summing);
    }
    for (int face = 0; face < SK_FACES; face++)
        for (size_t i = 0; i < set->run_counts[face]; i++)
            fragments[fragments[set->runs[face][i].fragment].root].fate = SK_OPEN;
}

// A whole component that is not among the largest here cannot be so in the whole image.
static skerry_status drop_outranked(sk_fragment_set *set, size_t count) {
    const sk_labelling *labelling = &set->frame->labelling;
    uint64_t *areas = sk_allocate(2 * count, sizeof *areas);
    if (!areas) return SKERRY_ERROR_MEMORY;
    uint64_t *keys = areas + count;
    sk_fragment *const end = set->fragments + set->count;
    size_t next = 0;
    for (const sk_fragment *fragment = set->fragments; fragment < end; fragment++) {
        if (fragment->fate != SK_IN_TOP_K) continue;
        areas[next] = fragment->area;
        keys[next++] = fragment->key;
    }
    const skerry_status status =
        sk_keep_top_k(areas, labelling->by_value ? keys : NULL, count, labelling->choice.largest);
    next = 0;
    for (sk_fragment *fragment = set->fragments; fragment < end; fragment++)
        if (fragment->fate == SK_IN_TOP_K && !areas[next++]) fragment->fate = SK_DROPPED;
    free(areas);
    return status;
}

static skerry_status decide_fates(sk_fragment_set *set) {
    const sk_labelling *labelling = &set->frame->labelling;
    size_t candidates = 0;
    for (size_t i = 0; i < set->count; i++) {
        sk_fragment *fragment = &set->fragments[i];
        if (fragment->root != i || fragment->fate == SK_OPEN) continue;
        fragment->fate = !sk_passes(&labelling->choice, (sk_facts){fragment->area}) ? SK_DROPPED
                         : labelling->choice.largest                                ? SK_IN_TOP_K
                                                                                    : SK_KEPT;
        candidates += fragment->fate == SK_IN_TOP_K;
    }
    return candidates > labelling->choice.largest ? drop_outranked(set, candidates) : SKERRY_OK;
}

static void write_fragments(sk_fragment_set *set, const sk_header *summary) {
    const size_t size = sk_carried_region_size(set->frame);
    sk_fragment *pending = sk_section(summary, SK_ITEMS);
    char *regions = sk_section(summary, SK_REGIONS);
    for (size_t i = 0; i < set->count; i++) {
        const sk_fragment *from = &set->fragments[i];
        if (from->fate == SK_KEPT) {
            if (size) memmove(region_of(set, set->kept), region_of(set, i), size);
            set->kept++;
        } else if (is_pending(from)) {
            *pending++ =
                (sk_fragment){from->first, from->before + set->kept, from->area, from->key};
            if (size) regions = (char *)memcpy(regions, region_of(set, i), size) + size;
        }
    }
}

// Merges the parts' lines and the fragments that are kept here into the box's lines. Returns how
// many there are.
static size_t merge_lines(const sk_fragment_set *set, sk_line *lines) {
    const sk_fragment *fragment = set->fragments, *end = fragment + set->count;
    sk_lines left[] = {set->parts[0], set->parts[1]};
    uint64_t counts[3] = {0}; // so far, of each part and of the set
    for (size_t count = 0;;) {
        while (fragment < end && fragment->fate != SK_KEPT) fragment++;
        const uint64_t starts[] = {left[0].count ? left[0].entries->start : UINT64_MAX,
                                   left[1].count ? left[1].entries->start : UINT64_MAX,
                                   fragment < end ? fragment->first : UINT64_MAX};
        const int part = starts[1] < starts[0], next = starts[2] < starts[part] ? 2 : part;
        if (starts[next] == UINT64_MAX) return count;
        if (next == 2) {
            counts[next]++;
            fragment++;
        } else {
            counts[next] = left[next].entries++->count;
            left[next].count--;
        }
        const uint64_t start = sk_start_of_line(set->frame, &set->box, starts[next]);
        count += !count || lines[count - 1].start != start;
        lines[count - 1] = (sk_line){start, counts[0] + counts[1] + counts[2]};
    }
}

// Renames a face's runs for the summary, and fuses those that have come to continue each other.
static size_t rename_runs(const sk_fragment_set *set, int face, const uint32_t *places) {
    const uint64_t width = set->frame->shape[sk_face_across(face)];
    sk_face_run *runs = set->runs[face];
    size_t count = 0;
    for (size_t i = 0; i < set->run_counts[face]; i++) {
        sk_face_run run = runs[i], *last = &runs[count ? count - 1 : 0];
        run.fragment = places[set->fragments[run.fragment].root];
        if (count && last->fragment == run.fragment && last->first + last->length == run.first &&
            run.first % width && last->length <= UINT32_MAX - run.length)
            last->length += run.length;
        else
            runs[count++] = run;
    }
    return count;
}

// `places` is room for each pending root's index in the summary, and `lines` for its lines.
static skerry_status summarise(sk_fragment_set *set, uint32_t *places, sk_line *lines,
                               skerry_packet *summary) {
    sk_header header = {.kind = SK_SUMMARY, .frame = *set->frame, .subject.box = set->box};
    size_t pending = 0;
    for (size_t i = 0; i < set->count; i++)
        if (is_pending(&set->fragments[i])) places[i] = (uint32_t)pending++;
    header.bytes[SK_LINES] = merge_lines(set, lines) * sizeof *lines;
    header.bytes[SK_ITEMS] = pending * sizeof(sk_fragment);
    header.bytes[SK_REGIONS] = pending * sk_carried_region_size(set->frame);
    for (int face = 0; face < SK_FACES; face++)
        header.bytes[SK_FACE_RUNS + face] = rename_runs(set, face, places) * sizeof(sk_face_run);
    SK_TRY(sk_packet_create(summary, &header));

    for (int face = 0; face < SK_FACES; face++)
        if (set->runs[face])
            memcpy(sk_section(summary->data, SK_FACE_RUNS + face), set->runs[face],
                   header.bytes[SK_FACE_RUNS + face]);
    write_fragments(set, summary->data);
    memcpy(sk_section(summary->data, SK_LINES), lines, header.bytes[SK_LINES]);
    sk_packet_seal(summary->data);
    return SKERRY_OK;
}

skerry_status sk_settle(sk_fragment_set *set, skerry_packet *summary) {
    merge_into_roots(set);
    SK_TRY(decide_fates(set));
    uint32_t *places = sk_allocate(set->count, sizeof *places);
    const size_t sources = set->parts[0].count + set->parts[1].count + set->count;
    sk_line *lines =
        sk_allocate(SK_MIN(sources, (size_t)sk_line_count(set->frame, &set->box)), sizeof *lines);
    const skerry_status status =
        places && lines ? summarise(set, places, lines, summary) : SKERRY_ERROR_MEMORY;
    free(lines);
    free(places);
    return status;
}

// A label counts the components that start earlier: outside the box, among those that were kept in
// its parts, and among its set.
void sk_pass_verdicts(const sk_fragment_set *set, const sk_header *numbering, uint64_t *verdicts) {
    const sk_lines outside = sk_lines_in(numbering, SK_LINES);
    const uint64_t *given = sk_section(numbering, SK_ITEMS);
    uint64_t owners = 0;
    for (size_t i = 0; i < set->count; i++) {
        const sk_fragment *fragment = &set->fragments[i];
        if (fragment->root != i)
            verdicts[i] = verdicts[fragment->root] & ~SK_OWNER;
        else if (fragment->fate == SK_KEPT)
            verdicts[i] =
                (sk_count_at(outside, fragment->first) + fragment->before + owners + 1) | SK_OWNER;
        else
            verdicts[i] = is_pending(fragment) ? *given++ : 0;
        owners += verdicts[i] >= SK_OWNER;
    }
}

size_t sk_copy_owned(const sk_fragment_set *set, const sk_header *numbering,
                     const uint64_t *verdicts, int part, char *to) {
    const size_t size = sk_carried_region_size(set->frame);
    const char *settled = set->regions, *given = sk_section(numbering, SK_REGIONS);
    size_t bytes = 0;
    for (size_t i = 0; size && i < set->count; i++) {
        if (verdicts[i] < SK_OWNER) continue;
        const char **from = set->fragments[i].fate == SK_KEPT ? &settled : &given;
        if (set->fragments[i].part == part) {
            if (to) ((sk_region *)memcpy(to + bytes, *from, size))->label = verdicts[i] & ~SK_OWNER;
            bytes += size;
        }
        *from += size;
    }
    return bytes;
}
