// The bytes that travel between blocks: a header, and then the sections whose sizes it gives.
//
//                   a summary             a seam               a numbering             rows
//     LINES         the settled           the first part's     labels that start
//     MORE_LINES                          the second part's    outside the box
//     FACES + n     runs
//     ITEMS         pending fragments     all fragments        a verdict for each
//     REGIONS       for each              for the settled      for those it owns       the table's
//
// Each entry of LINES counts components that start before that line.
#pragma once

#include "label/blocks/box.h"
#include "label/region.h"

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

// Hands two packets to the caller, or frees them if `status`, which it returns, is a failure.
skerry_status sk_packet_deliver(skerry_status status, skerry_packet made[2], skerry_packet *first,
                                skerry_packet *second);

uint64_t sk_hash_words(uint64_t hash, const void *words, size_t bytes);

static inline void *sk_section(const sk_header *header, int section) {
    const char *start = (const char *)(header + 1);
    for (int earlier = 0; earlier < section; earlier++) start += header->bytes[earlier];
    return (void *)start;
}

// 0 without a table.
static inline size_t sk_carried_region_size(const sk_frame *frame) {
    return frame->measured ? sk_region_size(&frame->settings) : 0;
}
