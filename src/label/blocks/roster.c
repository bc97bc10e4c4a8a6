// Settling fragments on the way up the tree of joins, and labelling them on the way down.
#include "label/blocks/roster.h"

#include "core/memory.h"
#include "core/status.h"
#include "label/backends.h"
#include "label/cpu/largest.h"

#include <stdlib.h>
#include <string.h>

skerry_status sk_roster_allocate(sk_roster *roster, size_t count) {
    if (count >= UINT32_MAX)
        return sk_fail(SKERRY_ERROR_MEMORY, "a block or a seam has 2^32 components or more");
    roster->count = count;
    roster->fragments = sk_allocate(count, sizeof *roster->fragments);
    return roster->fragments ? SKERRY_OK : SKERRY_ERROR_MEMORY;
}

void sk_roster_release(sk_roster *roster) {
    free(roster->fragments);
    free(roster->regions);
    for (int face = 0; face < SK_FACES; face++) free(roster->runs[face]);
}

static bool is_pending(const sk_fragment *fragment) {
    return fragment->fate == SK_OPEN || fragment->fate == SK_CONTENDING;
}

static sk_region *region_of(const sk_roster *roster, size_t fragment) {
    return sk_region_at(roster->regions, &roster->frame->settings, fragment);
}

static void merge_into_roots(sk_roster *roster) {
    sk_fragment *fragments = roster->fragments;
    for (size_t i = 0; i < roster->count; i++) {
        const uint32_t root = fragments[i].root;
        if (root == i) continue;
        fragments[root].area += fragments[i].area;
        if (roster->frame->measured)
            sk_merge_regions(region_of(roster, root), region_of(roster, i),
                             &roster->frame->settings);
    }
    for (int face = 0; face < SK_FACES; face++)
        for (size_t i = 0; i < roster->run_counts[face]; i++)
            fragments[fragments[roster->runs[face][i].fragment].root].fate = SK_OPEN;
}

// A whole component that is not among the largest here cannot be so in the whole image.
static skerry_status drop_outranked(sk_roster *roster, size_t count) {
    const sk_settings *settings = &roster->frame->settings;
    uint64_t *areas = sk_allocate(2 * count, sizeof *areas);
    if (!areas) return SKERRY_ERROR_MEMORY;
    uint64_t *keys = areas + count;
    sk_fragment *const end = roster->fragments + roster->count;
    size_t next = 0;
    for (const sk_fragment *fragment = roster->fragments; fragment < end; fragment++) {
        if (fragment->fate != SK_CONTENDING) continue;
        areas[next] = fragment->area;
        keys[next++] = fragment->key;
    }
    const skerry_status status =
        sk_keep_largest(areas, settings->by_value ? keys : NULL, count, settings->largest);
    next = 0;
    for (sk_fragment *fragment = roster->fragments; fragment < end; fragment++)
        if (fragment->fate == SK_CONTENDING && !areas[next++]) fragment->fate = SK_DROPPED;
    free(areas);
    return status;
}

static skerry_status decide_fates(sk_roster *roster) {
    const sk_settings *settings = &roster->frame->settings;
    size_t contending = 0;
    for (size_t i = 0; i < roster->count; i++) {
        sk_fragment *fragment = &roster->fragments[i];
        if (fragment->root != i || fragment->fate == SK_OPEN) continue;
        fragment->fate = fragment->area < settings->min_size ? SK_DROPPED
                         : settings->largest                 ? SK_CONTENDING
                                                             : SK_KEPT;
        contending += fragment->fate == SK_CONTENDING;
    }
    return contending > settings->largest ? drop_outranked(roster, contending) : SKERRY_OK;
}

static void write_fragments(sk_roster *roster, const sk_header *summary) {
    const size_t size = sk_carried_region_size(roster->frame);
    sk_fragment *pending = sk_section(summary, SK_ITEMS);
    char *regions = sk_section(summary, SK_REGIONS);
    for (size_t i = 0; i < roster->count; i++) {
        const sk_fragment *from = &roster->fragments[i];
        if (from->fate == SK_KEPT) {
            if (size) memmove(region_of(roster, roster->kept), region_of(roster, i), size);
            roster->kept++;
        } else if (is_pending(from)) {
            *pending++ =
                (sk_fragment){from->first, from->before + roster->kept, from->area, from->key};
            if (size) regions = mempcpy(regions, region_of(roster, i), size);
        }
    }
}

// Merges the parts' lines and the fragments that are kept here into the box's lines. Returns how
// many there are.
static size_t merge_lines(const sk_roster *roster, sk_line *lines) {
    const sk_fragment *fragment = roster->fragments, *end = fragment + roster->count;
    sk_lines left[] = {roster->parts[0], roster->parts[1]};
    uint64_t counts[3] = {0}; // so far, of each part and of the roster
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
        const uint64_t start = sk_start_of_line(roster->frame, &roster->box, starts[next]);
        count += !count || lines[count - 1].start != start;
        lines[count - 1] = (sk_line){start, counts[0] + counts[1] + counts[2]};
    }
}

// Renames a face's runs for the summary, and fuses those that have come to continue each other.
static size_t rename_runs(const sk_roster *roster, int face, const uint32_t *places) {
    const uint64_t width = roster->frame->shape[sk_face_across(face)];
    sk_face_run *runs = roster->runs[face];
    size_t count = 0;
    for (size_t i = 0; i < roster->run_counts[face]; i++) {
        sk_face_run run = runs[i], *last = &runs[count ? count - 1 : 0];
        run.fragment = places[roster->fragments[run.fragment].root];
        if (count && last->fragment == run.fragment && last->first + last->length == run.first &&
            run.first % width && last->length <= UINT32_MAX - run.length)
            last->length += run.length;
        else
            runs[count++] = run;
    }
    return count;
}

// `places` is room for each pending root's index in the summary, and `lines` for its lines.
static skerry_status summarise(sk_roster *roster, uint32_t *places, sk_line *lines,
                               skerry_packet *summary) {
    sk_header header = {.kind = SK_SUMMARY, .frame = *roster->frame, .subject.box = roster->box};
    size_t pending = 0;
    for (size_t i = 0; i < roster->count; i++)
        if (is_pending(&roster->fragments[i])) places[i] = (uint32_t)pending++;
    header.bytes[SK_LINES] = merge_lines(roster, lines) * sizeof *lines;
    header.bytes[SK_ITEMS] = pending * sizeof(sk_fragment);
    header.bytes[SK_REGIONS] = pending * sk_carried_region_size(roster->frame);
    for (int face = 0; face < SK_FACES; face++)
        header.bytes[SK_FACE_RUNS + face] = rename_runs(roster, face, places) * sizeof(sk_face_run);
    SK_TRY(sk_packet_create(summary, &header));

    for (int face = 0; face < SK_FACES; face++)
        if (roster->runs[face])
            memcpy(sk_section(summary->data, SK_FACE_RUNS + face), roster->runs[face],
                   header.bytes[SK_FACE_RUNS + face]);
    write_fragments(roster, summary->data);
    memcpy(sk_section(summary->data, SK_LINES), lines, header.bytes[SK_LINES]);
    sk_packet_seal(summary->data);
    return SKERRY_OK;
}

skerry_status sk_settle(sk_roster *roster, skerry_packet *summary) {
    merge_into_roots(roster);
    SK_TRY(decide_fates(roster));
    uint32_t *places = sk_allocate(roster->count, sizeof *places);
    const size_t sources = roster->parts[0].count + roster->parts[1].count + roster->count;
    sk_line *lines = sk_allocate(
        SK_MIN(sources, (size_t)sk_line_count(roster->frame, &roster->box)), sizeof *lines);
    const skerry_status status =
        places && lines ? summarise(roster, places, lines, summary) : SKERRY_ERROR_MEMORY;
    free(lines);
    free(places);
    return status;
}

// A label counts the components that start earlier: outside the box, among those that were kept in
// its parts, and among its roster.
void sk_pass_verdicts(const sk_roster *roster, const sk_header *numbering, uint64_t *verdicts) {
    const sk_lines outside = sk_lines_in(numbering, SK_LINES);
    const uint64_t *given = sk_section(numbering, SK_ITEMS);
    uint64_t owners = 0;
    for (size_t i = 0; i < roster->count; i++) {
        const sk_fragment *fragment = &roster->fragments[i];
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

size_t sk_copy_owned(const sk_roster *roster, const sk_header *numbering, const uint64_t *verdicts,
                     int part, char *to) {
    const size_t size = sk_carried_region_size(roster->frame);
    const char *settled = roster->regions, *given = sk_section(numbering, SK_REGIONS);
    size_t bytes = 0;
    for (size_t i = 0; size && i < roster->count; i++) {
        if (verdicts[i] < SK_OWNER) continue;
        const char **from = roster->fragments[i].fate == SK_KEPT ? &settled : &given;
        if (roster->fragments[i].part == part) {
            if (to) ((sk_region *)memcpy(to + bytes, *from, size))->label = verdicts[i] & ~SK_OWNER;
            bytes += size;
        }
        *from += size;
    }
    return bytes;
}
