// Skerry's mark in a NIfTI header: what it holds, and where it stands.
#include "formats/nifti_shared.h"

enum { MARK_LENGTH = sizeof(file_mark) - 1, FIELDS = 2 };

void add_to_checksum(checksum *sums, const uint8_t *bytes, size_t size) {
    checksum next = *sums;
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (size - at >= sizeof word)
            memcpy(&word, bytes + at, sizeof word);
        else
            memcpy(&word, bytes + at, size - at);
        next.plain += word;
        next.weighted += next.plain;
    }
    *sums = next;
}

file_mark mark_of(checksum sums) {
    return make_mark(sums.plain * 0x9e3779b97f4a7c15U + sums.weighted);
}

typedef struct {
    char *text;
    size_t size, length;
} text_field;

// A mark ends the first of these that has room. Programs parse `descrip`, so it comes last.
static text_field field_of(any_header *header, int index) {
    char *text = index ? GET(header, descrip) : GET(header, aux_file);
    const size_t size = index ? sizeof header->one.descrip : sizeof header->one.aux_file;
    return (text_field){text, size, strnlen(text, size)};
}

static char *mark_ending(text_field field) {
    if (field.length < MARK_LENGTH || field.length == field.size) return NULL;
    char *mark = field.text + field.length - MARK_LENGTH;
    const size_t prefix = strlen(MARK_PREFIX);
    if (strncmp(mark, MARK_PREFIX, prefix) != 0) return NULL;
    return prefix + strspn(mark + prefix, "0123456789abcdef") == MARK_LENGTH ? mark : NULL;
}

char *find_nifti_mark(any_header *header) {
    char *mark = NULL;
    for (int i = 0; i < FIELDS && !mark; i++) mark = mark_ending(field_of(header, i));
    return mark;
}

void set_nifti_mark(any_header *header, checksum sums) {
    char *place = find_nifti_mark(header);
    for (int i = 0; i < FIELDS && !place; i++) {
        const text_field field = field_of(header, i);
        const size_t start = field.length + (field.length > 0);
        if (start + sizeof(file_mark) > field.size) continue;
        field.text[field.length] = ' ';
        place = field.text + start;
    }
    if (place) memcpy(place, mark_of(sums).text, sizeof(file_mark));
}
