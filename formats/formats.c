// The table of file formats, and the choice between them.
#include "formats/formats.h"

#include "formats/mapping.h"

#include <string.h>

static const struct {
    const char *extensions[24]; // outputs get the first
    bool (*matches)(const uint8_t *bytes, size_t size);
    bool (*read)(file_reading *in);
    bool (*write)(FILE *file, const picture *content);
    bool (*is_marked)(const uint8_t *bytes, size_t size);
} formats[] = {
    [FORMAT_PNG] = {{".png"}, is_png, read_png, write_png, is_marked_png},
    [FORMAT_TIFF] = {{".tif", ".tiff", ".btf"}, is_tiff, read_tiff, write_tiff, is_marked_tiff},
    [FORMAT_JPEG] = {{".jpg", ".jpeg"}, is_jpeg, read_jpeg},
    [FORMAT_PNM] = {{".pbm", ".pgm", ".ppm", ".pnm"}, is_pnm, read_pnm},
    [FORMAT_NIFTI] = {{".nii"}, is_nifti, read_nifti, write_nifti, is_marked_nifti},
    [FORMAT_NIFTI_GZ] = {{".nii.gz"}, is_nifti_gz, read_nifti, write_nifti_gz, is_marked_nifti},
    [FORMAT_NPY] = {{".npy"}, is_npy, read_npy, write_npy},
    [FORMAT_RAW] = {{".raw"}, NULL, read_raw, write_raw},
    // In a folder these are errors, because skipping them as clutter would lose images unnoticed.
    [FORMAT_UNSUPPORTED] = {{".avif", ".bmp", ".czi", ".dcm", ".exr", ".gif", ".heic", ".jp2",
                             ".jxl", ".lif", ".mha", ".mrc", ".nd2", ".npz", ".nrrd", ".pam",
                             ".pfm", ".webp"}},
};

file_format format_of_name(const char *name, size_t *stem_length) {
    const size_t length = strlen(name);
    for (file_format format = 0; format < COUNT_OF(formats); format++) {
        for (const char *const *extension = formats[format].extensions; *extension; extension++) {
            const size_t tail = strlen(*extension);
            if (tail > length || strcasecmp(name + length - tail, *extension) != 0) continue;
            if (stem_length) *stem_length = length - tail;
            return format;
        }
    }
    if (stem_length) *stem_length = length;
    return FORMAT_UNKNOWN;
}

const char *output_extension(file_format format) {
    return formats[format].write ? formats[format].extensions[0] : NULL;
}

// The picture must be freed after a failure too.
static bool map_picture(const char *path, picture *result) {
    return map_file(path, &result->mapping, &result->mapping_size);
}

static file_format format_of_content(const char *path, const picture *mapped,
                                     const raw_layout *given) {
    const file_format named = format_of_name(path, NULL);
    const raw_layout raw = raw_layout_of(path, given);
    // The first pixels of a headerless file can spell a signature by chance.
    if (raw_size(&raw) == (double)mapped->mapping_size) return FORMAT_RAW;
    for (file_format format = 0; format < COUNT_OF(formats); format++)
        if (formats[format].matches &&
            formats[format].matches(mapped->mapping, mapped->mapping_size))
            return format;
    return named == FORMAT_RAW || (named == FORMAT_UNKNOWN && raw.ndim) ? FORMAT_RAW
                                                                        : FORMAT_UNKNOWN;
}

file_format format_of_file(const char *path, const raw_layout *raw) {
    picture mapped = {0};
    const file_format format =
        map_picture(path, &mapped) ? format_of_content(path, &mapped, raw) : FORMAT_UNKNOWN;
    free_picture(&mapped);
    return format;
}

bool is_marked_file(const char *path) {
    picture mapped = {0};
    const file_format format = map_picture(path, &mapped)
                                   ? format_of_content(path, &mapped, &(raw_layout){0})
                                   : FORMAT_UNKNOWN;
    const bool marked =
        formats[format].is_marked && formats[format].is_marked(mapped.mapping, mapped.mapping_size);
    free_picture(&mapped);
    return marked;
}

bool read_picture(const char *path, const read_options *options, picture *result) {
    if (!map_picture(path, result)) return false;
    const file_format format = format_of_content(path, result, &options->raw);
    file_reading in = {path, result->mapping, result->mapping_size, options, result};
    if (format != FORMAT_UNKNOWN) return formats[format].read(&in);

    if (in.size >= 2 && (!memcmp(in.bytes, "\xff\xfe", 2) || !memcmp(in.bytes, "\xfe\xff", 2)))
        return FAIL("it is UTF-16 text; a plain PNM file must be saved as ASCII or UTF-8");
    const file_format named = format_of_name(path, NULL);
    return FAIL("%s: not PNG, TIFF, JPEG, PNM, NIfTI or NPY%s",
                formats[named].read ? "damaged, or not what its name says" : "unsupported format",
                named == FORMAT_UNKNOWN ? "; a headerless file needs --shape and --dtype" : "");
}

bool write_picture(FILE *file, file_format format, const picture *content) {
    if (content->count > 1 && format != FORMAT_TIFF)
        return FAIL("its pages differ in size or kind, which %s cannot hold; .tif can",
                    output_extension(format));
    if (!raster_pixels(content->rasters) && format != FORMAT_NPY && format != FORMAT_RAW)
        return FAIL("it has no pixels, which %s cannot hold; .npy can", output_extension(format));
    return formats[format].write(file, content);
}
