// The file formats: which one a file has, and reading and writing any of them.
#pragma once

#include "formats/codecs.h"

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

// Adds a note to `notes` that names what writing `content` in that format leaves out, if anything.
void note_losses(picture *notes, const picture *content, file_format format);
