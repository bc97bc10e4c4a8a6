// What the parts of the NIfTI reader and writer share.
#pragma once

#include "formats/mark.h"
#include "formats/reading.h"

#include <nifti2_io.h>

typedef union {
    nifti_1_header one;
    nifti_2_header two;
} any_header;

// The two versions name their fields alike, but differ in their types and order.
#define IS_TWO(header) ((header)->one.sizeof_hdr == sizeof(nifti_2_header))
#define GET(header, field) (IS_TWO(header) ? (header)->two.field : (header)->one.field)
#define SET(header, field, value)                                                                  \
    (IS_TWO(header) ? (void)((header)->two.field = (value)) : (void)((header)->one.field = (value)))

enum { EXTENDER_SIZE = 4, NIFTI_TYPES = 13 };

typedef struct {
    int code;
    skerry_type type;
} nifti_type;

extern const nifti_type nifti_types[NIFTI_TYPES];

void read_nifti_geometry(picture *notes, const any_header *header, geometry *place);

// Puts as much as it can of another format's geometry into a new header.
void set_nifti_geometry(any_header *header, const geometry *place);

// The mark holds a checksum of the voxels: Fletcher's two sums, over words of 64 bits. A CRC would
// take as long as writing the file does.
typedef struct {
    uint64_t plain, weighted;
} checksum;

// All parts but the last must be whole words.
void add_to_checksum(checksum *sums, const uint8_t *bytes, size_t size);
file_mark mark_of(checksum sums);

// The header's mark, whether it is right or not; or NULL.
char *find_nifti_mark(any_header *header);

// Replaces an earlier mark, but no other text. A header with no room is left as it is.
void set_nifti_mark(any_header *header, checksum sums);
