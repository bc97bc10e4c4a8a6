// The reader and the writer of each format.
#pragma once

#include "formats/files.h"
#include "formats/reading.h"

bool is_png(const uint8_t *bytes, size_t size);
bool read_png(file_reading *in);
bool write_png(FILE *file, const picture *content);

bool is_tiff(const uint8_t *bytes, size_t size);
bool read_tiff(file_reading *in);
bool write_tiff(FILE *file, const picture *content);

bool is_jpeg(const uint8_t *bytes, size_t size);
bool read_jpeg(file_reading *in);

bool is_pnm(const uint8_t *bytes, size_t size);
bool read_pnm(file_reading *in);

bool is_nifti(const uint8_t *bytes, size_t size);
bool is_nifti_gz(const uint8_t *bytes, size_t size);
bool read_nifti(file_reading *in);
bool write_nifti(FILE *file, const picture *content);
bool write_nifti_gz(FILE *file, const picture *content);

bool is_npy(const uint8_t *bytes, size_t size);
bool read_npy(file_reading *in);
bool write_npy_header(FILE *file, const raster *source);
bool write_npy(FILE *file, const picture *content);

// Reads "HxW" or "DxHxW" into the layout.
bool parse_raw_shape(const char *text, raw_layout *layout);
// The type with a name like "uint16" or "16u", or 0.
skerry_type parse_type(const char *text);
// `given`, with its gaps filled from a name like "x_1280x720_8u.raw".
raw_layout raw_layout_of(const char *path, const raw_layout *given);
// The bytes that a complete layout takes, or 0.
double raw_size(const raw_layout *layout);
bool read_raw(file_reading *in);
bool write_raw(FILE *file, const picture *content);

// These take the whole of a file that has the format's signature.
bool is_marked_png(const uint8_t *bytes, size_t size);
bool is_marked_tiff(const uint8_t *bytes, size_t size);
bool is_marked_nifti(const uint8_t *bytes, size_t size); // also gzipped; it reads every voxel
