// Making packets, and recognising those that are damaged or of the wrong kind.
#include "blocks/packet.h"

#include "core/memory.h"
#include "core/status.h"

#include <stdlib.h>
#include <string.h>

uint64_t sk_hash_words(uint64_t hash, const void *words, size_t bytes) {
    for (size_t at = 0; at < bytes; at += sizeof hash) {
        uint64_t word;
        memcpy(&word, (const char *)words + at, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15 + 1;
        hash ^= hash >> 32;
    }
    return hash;
}

// Packets are laid out as this build's structs are, so only the same version reads them.
static uint64_t own_mark(void) {
    static const char version[32] = "skerry " SKERRY_VERSION;
    return sk_hash_words(sizeof(sk_header), version, sizeof version);
}

static size_t size_of(const sk_header *header) {
    return (char *)sk_section(header, SK_SECTIONS) - (const char *)header;
}

skerry_status sk_packet_create(skerry_packet *packet, const sk_header *header) {
    size_t size = sizeof *header;
    for (int section = 0; section < SK_SECTIONS; section++) size += header->bytes[section];
    sk_header *made = sk_allocate(size, 1);
    if (!made) return SKERRY_ERROR_MEMORY;
    *made = *header;
    made->mark = own_mark();
    *packet = (skerry_packet){made, size};
    return SKERRY_OK;
}

// Regions are left out, because sums of float intensities differ in rounding from run to run.
static uint64_t fingerprint(const sk_header *header) {
    const uint64_t hash =
        sk_hash_words(header->frame.signature, &header->subject.box, sizeof(sk_box));
    return sk_hash_words(hash, header + 1,
                         size_of(header) - sizeof *header - header->bytes[SK_REGIONS]);
}

static uint64_t checksum(const sk_header *header, uint64_t print) {
    const uint64_t hash =
        sk_hash_words(print, &header->kind, sizeof *header - offsetof(sk_header, kind));
    return sk_hash_words(hash, sk_section(header, SK_REGIONS), header->bytes[SK_REGIONS]);
}

void sk_packet_seal(sk_header *header) {
    const uint64_t print = fingerprint(header);
    if (header->kind == SK_SUMMARY) header->subject.print = print;
    header->checksum = checksum(header, print);
}

static bool is_whole(const sk_header *header, size_t size) {
    size_t left = size - sizeof *header;
    for (int section = 0; section < SK_SECTIONS; left -= header->bytes[section++])
        if (header->bytes[section] > left || header->bytes[section] % sizeof(uint64_t))
            return false;
    return !left && header->checksum == checksum(header, fingerprint(header));
}

skerry_status sk_packet_open(const skerry_packet *packet, sk_packet_kind kind,
                             const sk_header **header) {
    static const char *const names[] = {"summary", "seam", "numbering", "packet of rows"};
    const sk_header *found = *header = packet ? packet->data : NULL;
    if (!found) SK_REFUSE("the %s is a null pointer", names[kind]);
    if ((uintptr_t)packet->data % sizeof(uint64_t))
        SK_REFUSE("the %s is not aligned to 8 bytes", names[kind]);
    if (packet->size < sizeof *found || found->mark != own_mark())
        SK_REFUSE("the %s is not a packet of Skerry " SKERRY_VERSION, names[kind]);
    if (!is_whole(found, packet->size) || found->kind > SK_ROWS)
        SK_REFUSE("the %s is damaged or cut short", names[kind]);
    if (found->kind != kind)
        SK_REFUSE("a %s was given in place of a %s", names[found->kind], names[kind]);
    return SKERRY_OK;
}

void skerry_packet_free(skerry_packet *packet) {
    if (!packet) return;
    free(packet->data);
    *packet = (skerry_packet){0};
}

skerry_status sk_packet_deliver(skerry_status status, skerry_packet *made, skerry_packet *to) {
    if (!status && to)
        *to = *made;
    else
        skerry_packet_free(made);
    return status;
}
