// The bytes that travel between blocks: a header, and then the sections whose sizes it gives.
//
//                     a summary            a seam               a numbering          rows
//     SK_LINES        the box's            the first part's     the box's
//     SK_MORE_LINES                        the second part's
//     SK_FACE_RUNS    of each open face
//     SK_ITEMS        pending fragments    all fragments        verdicts on those
//     SK_REGIONS      of those             of the kept          of those it owns     the table's
#pragma once

#include "blocks/box.h"
#include "table/region.h"

typedef enum { SK_SUMMARY, SK_SEAM, SK_NUMBERING, SK_ROWS } sk_packet_kind;

enum {
    SK_LINES,
    SK_MORE_LINES,
    SK_FACE_RUNS,
    SK_ITEMS = SK_FACE_RUNS + SK_FACES,
    SK_REGIONS,
    SK_SECTIONS
};

// A box, and the fingerprint of its summary.
typedef struct {
    sk_box box;
    uint64_t print;
} sk_subject;

typedef struct {
    uint64_t mark, checksum;
    uint64_t kind;
    sk_frame frame;
    sk_subject subject, parts[2]; // only a seam has parts
    uint64_t total;               // in a numbering: the whole image's components
    uint64_t bytes[SK_SECTIONS];
} sk_header;

// Only the lines in which kept components start are listed. In a summary or a seam, `count` is how
// many start in this line or an earlier one. In a numbering, it is how many of the whole image's
// components start before the line and outside the box.
typedef struct {
    uint64_t start, count;
} sk_line;

typedef struct {
    const sk_line *entries;
    size_t count;
} sk_lines;

// Consecutive pixels of a face's row that belong to one fragment.
typedef struct {
    uint64_t first; // in the whole image's cross-section
    uint32_t length, fragment;
} sk_face_run;

// Allocates a packet with this header and zeroed sections. Fill them, and then seal it.
skerry_status sk_packet_create(skerry_packet *packet, const sk_header *header);

// Sets the checksum and, in a summary, the fingerprint.
void sk_packet_seal(sk_header *header);

// Checks a caller's packet.
skerry_status sk_packet_open(const skerry_packet *packet, sk_packet_kind kind,
                             const sk_header **header);

// Hands a packet to the caller, or frees it if `status`, which it returns, is a failure.
skerry_status sk_packet_deliver(skerry_status status, skerry_packet *made, skerry_packet *to);

uint64_t sk_hash_words(uint64_t hash, const void *words, size_t bytes);

static inline void *sk_section(const sk_header *header, int section) {
    const char *start = (const char *)(header + 1);
    for (int earlier = 0; earlier < section; earlier++) start += header->bytes[earlier];
    return (void *)start;
}

static inline sk_lines sk_lines_in(const sk_header *header, int section) {
    return (sk_lines){sk_section(header, section), header->bytes[section] / sizeof(sk_line)};
}

// The count of the last line that starts at or before a pixel, or 0.
static inline uint64_t sk_count_at(sk_lines lines, uint64_t pixel) {
    if (!lines.count || lines.entries->start > pixel) return 0;
    size_t found;
    SK_LAST_WHERE(found, lines.count, lines.entries[found].start <= pixel);
    return lines.entries[found].count;
}

// 0 without a table.
static inline size_t sk_carried_region_size(const sk_frame *frame) {
    return frame->measured ? sk_region_size(&frame->measuring.summing) : 0;
}
