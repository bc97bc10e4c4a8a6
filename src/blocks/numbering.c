// Numbering the whole image, and handing the numbers down through its seams.
#include "blocks/fragments.h"
#include "core/memory.h"
#include "core/status.h"

#include <stdlib.h>
#include <string.h>

// With no open face left, what is still pending is what `largest` keeps.
skerry_status skerry_block_number(const skerry_packet *summary, skerry_packet *numbering,
                                  int64_t *count) {
    const sk_header *whole;
    if (!numbering) SK_REFUSE("numbering is a null pointer");
    SK_TRY(sk_packet_open(summary, SK_SUMMARY, &whole));
    for (int axis = 0; axis < 3; axis++)
        if (!sk_box_spans(&whole->frame, &whole->subject.box, axis))
            SK_REFUSE("the summary is not of the whole image: join all blocks first");
    const sk_fragment *pending = sk_section(whole, SK_ITEMS);
    const size_t pending_count = whole->bytes[SK_ITEMS] / sizeof *pending;
    const uint64_t kept = sk_count_at(sk_lines_in(whole, SK_LINES), 0); // the image is one line
    const sk_header header = {.kind = SK_NUMBERING,
                              .frame = whole->frame,
                              .subject = whole->subject,
                              .total = kept + pending_count,
                              .bytes = {[SK_ITEMS] = pending_count * sizeof(uint64_t),
                                        [SK_REGIONS] = whole->bytes[SK_REGIONS]}};
    SK_TRY(sk_packet_create(numbering, &header));
    uint64_t *verdicts = sk_section(numbering->data, SK_ITEMS);
    for (size_t i = 0; i < pending_count; i++) verdicts[i] = (pending[i].before + i + 1) | SK_OWNER;
    memcpy(sk_section(numbering->data, SK_REGIONS), sk_section(whole, SK_REGIONS),
           header.bytes[SK_REGIONS]);
    sk_packet_seal(numbering->data);
    if (count) *count = (int64_t)header.total;
    return SKERRY_OK;
}

typedef struct {
    const sk_header *seam, *numbering;
    sk_fragment_set set;
    uint64_t *verdicts;
} splitting;

// What starts outside a part starts outside the box, or in the other part.
static void count_outside(const splitting *split, int part, sk_line *lines) {
    const sk_fragment_set *set = &split->set;
    const sk_lines outside = sk_lines_in(split->numbering, SK_LINES);
    uint64_t owners = 0;
    for (size_t line = 0, i = 0; line < set->parts[part].count; line++) {
        const uint64_t start = set->parts[part].entries[line].start;
        for (; i < set->count && set->fragments[i].first < start; i++)
            owners += set->fragments[i].part != part && split->verdicts[i] >= SK_OWNER;
        lines[line] = (sk_line){start, sk_count_at(outside, start) +
                                           sk_count_at(set->parts[!part], start) + owners};
    }
}

static skerry_status number_part(const splitting *split, int part, skerry_packet *numbering) {
    const sk_fragment_set *set = &split->set;
    sk_header header = {.kind = SK_NUMBERING,
                        .frame = *set->frame,
                        .subject = split->seam->parts[part],
                        .total = split->numbering->total};
    header.bytes[SK_LINES] = set->parts[part].count * sizeof(sk_line);
    for (size_t i = 0; i < set->count; i++)
        if (set->fragments[i].part == part) header.bytes[SK_ITEMS] += sizeof(uint64_t);
    header.bytes[SK_REGIONS] = sk_copy_owned(set, split->numbering, split->verdicts, part, NULL);
    SK_TRY(sk_packet_create(numbering, &header));

    count_outside(split, part, sk_section(numbering->data, SK_LINES));
    uint64_t *verdicts = sk_section(numbering->data, SK_ITEMS);
    for (size_t i = 0; i < set->count; i++)
        if (set->fragments[i].part == part) *verdicts++ = split->verdicts[i];
    sk_copy_owned(set, split->numbering, split->verdicts, part,
                  sk_section(numbering->data, SK_REGIONS));
    sk_packet_seal(numbering->data);
    return SKERRY_OK;
}

// It borrows the seam's memory.
static sk_fragment_set fragments_of(const sk_header *seam) {
    return (sk_fragment_set){
        .frame = &seam->frame,
        .box = seam->subject.box,
        .fragments = sk_section(seam, SK_ITEMS),
        .count = seam->bytes[SK_ITEMS] / sizeof(sk_fragment),
        .regions = sk_section(seam, SK_REGIONS),
        .parts = {sk_lines_in(seam, SK_LINES), sk_lines_in(seam, SK_MORE_LINES)}};
}

skerry_status skerry_block_split(const skerry_packet *seam, const skerry_packet *numbering,
                                 skerry_packet *first, skerry_packet *second) {
    splitting split;
    SK_TRY(sk_packet_open(seam, SK_SEAM, &split.seam));
    SK_TRY(sk_packet_open(numbering, SK_NUMBERING, &split.numbering));
    if (split.seam->subject.print != split.numbering->subject.print)
        SK_REFUSE("the numbering is not for the box that the seam made");
    split.set = fragments_of(split.seam);
    split.verdicts = sk_allocate(split.set.count, sizeof *split.verdicts);
    if (!split.verdicts) return SKERRY_ERROR_MEMORY;
    sk_pass_verdicts(&split.set, split.numbering, split.verdicts);
    skerry_packet made[2] = {0};
    skerry_status status = first ? number_part(&split, 0, &made[0]) : SKERRY_OK;
    if (!status && second) status = number_part(&split, 1, &made[1]);
    free(split.verdicts);
    sk_packet_deliver(status, &made[0], first);
    return sk_packet_deliver(status, &made[1], second);
}
