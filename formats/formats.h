// The file formats: which one a file has, and their readers and writers.
#pragma once

#include "formats/reading.h"

#include <stdio.h>

typedef enum {
    FORMAT_UNKNOWN,
    FORMAT_PNG,
    FORMAT_TIFF,
    FORMAT_JPEG,
    FORMAT_PNM,
    FORMAT_NIFTI,
    FORMAT_NIFTI_GZ,
    FORMAT_NPY,
    FORMAT_RAW,
    FORMAT_UNSUPPORTED, // an extension of images that Skerry cannot read
} file_format;

// The format that a name's extension suggests, in any letter case. `stem_length`, if not NULL,
// receives the length of the name without its extension.
file_format format_of_name(const char *name, size_t *stem_length);

// The format that the file would be read as, or FORMAT_UNKNOWN.
file_format format_of_file(const char *path, const raw_layout *raw);

// Whether Skerry wrote the file, as far as its format can tell.
bool is_marked_file(const char *path);

// The extension, with its dot, of a format that can be written; otherwise NULL.
const char *output_extension(file_format format);

// `result` must be zeroed, and must be freed after a failure too.
bool read_picture(const char *path, const read_options *options, picture *result);

// `file` is empty, and open for reading and writing.
bool write_picture(FILE *file, file_format format, const picture *content);

// ---- One file for each format ----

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

// fwrite that records the cause of a failure.
bool write_bytes(FILE *file, const void *data, size_t size);

// Gives false if this or any earlier write failed.
bool flush_file(FILE *file);

// Records errno as the cause of a failed write, and is false.
bool write_failed(void);
