// Writing NIfTI-1 and NIfTI-2 in one file, plain or gzipped.
#include "formats/codecs.h"
#include "formats/nifti_shared.h"

#include <unistd.h>
#include <zlib.h>

const nifti_type nifti_types[] = {
    {DT_UINT8, SKERRY_UINT8},     {DT_UINT8, SKERRY_BOOL},      {DT_INT8, SKERRY_INT8},
    {DT_UINT16, SKERRY_UINT16},   {DT_INT16, SKERRY_INT16},     {DT_UINT32, SKERRY_UINT32},
    {DT_INT32, SKERRY_INT32},     {DT_UINT64, SKERRY_UINT64},   {DT_INT64, SKERRY_INT64},
    {DT_FLOAT32, SKERRY_FLOAT32}, {DT_FLOAT64, SKERRY_FLOAT64}, {DT_RGB24, SKERRY_UINT8},
    {DT_RGBA32, SKERRY_UINT8}};

// A header for an array from another format. Its batch axes become the fourth.
static bool make_header(const raster *source, any_header *header) {
    const int spatial = raster_depth(source) > 1 ? 3 : source->image_axes;
    int64_t dim[8] = {source->ndim > spatial ? 4 : source->ndim, 1, 1, 1, 1, 1, 1, 1};
    int64_t longest = 0;
    for (int axis = 0; axis < source->ndim; axis++) {
        int64_t *length = &dim[axis < spatial ? 1 + axis : 4];
        *length *= raster_length(source, axis);
        longest = MAX(longest, *length);
    }
    const bool two = longest > INT16_MAX;
    void *made = two ? (void *)nifti_make_new_n2_header(dim, DT_UINT8)
                     : (void *)nifti_make_new_n1_header(dim, DT_UINT8);
    if (!made) return FAIL("out of memory");
    memcpy(header, made, two ? sizeof header->two : sizeof header->one);
    free(made);
    if (two) memcpy(header->two.magic, "n+2\0\r\n\x1a\n", 8); // libnifti sets only the first half
    set_nifti_geometry(header, &source->geometry);
    return true;
}

static bool put(gzFile file, const void *data, size_t size) {
    return gzfwrite(data, 1, size, file) == size || write_failed();
}

static bool encode(gzFile file, const picture *content) {
    const raster *source = content->rasters;
    const kept_metadata *kept = &content->kept;
    size_t row = 0;
    while (row < NIFTI_TYPES && nifti_types[row].type != source->type) row++;
    if (row == NIFTI_TYPES)
        return FAIL("NIfTI cannot hold %s; .npy can", skerry_type_name(source->type));
    any_header header = {0};
    if (kept->nifti_header)
        memcpy(&header, kept->nifti_header, MIN(kept->nifti_size, sizeof header));
    else if (!make_header(source, &header))
        return false;

    // Extensions and the intent describe the input's values, such as by naming its classes.
    const size_t size = header.one.sizeof_hdr;
    const bool same_values =
        content->content == HOLDS_VALUES || content->content == HOLDS_NEW_VALUES;
    const bool extended = same_values && kept->nifti_size > size + EXTENDER_SIZE;
    const size_t offset = extended ? kept->nifti_size : size + EXTENDER_SIZE;
    if (!same_values) {
        SET(&header, intent_code,
            content->content == HOLDS_LABELS ? NIFTI_INTENT_LABEL : NIFTI_INTENT_NONE);
        SET(&header, intent_name[0], '\0');
        SET(&header, cal_min, 0);
        SET(&header, cal_max, 0);
    }
    SET(&header, datatype, nifti_types[row].code);
    SET(&header, bitpix, 8 * skerry_type_size(source->type));
    SET(&header, scl_slope, 1);
    SET(&header, scl_inter, 0);
    SET(&header, vox_offset, offset);
    checksum sums = {0};
    add_to_checksum(&sums, source->data, raster_bytes(source));
    set_nifti_mark(&header, sums);
    static const uint8_t no_extensions[EXTENDER_SIZE];
    return put(file, &header, size) &&
           put(file, extended ? (uint8_t *)kept->nifti_header + size : no_extensions,
               offset - size) &&
           put(file, source->data, raster_bytes(source));
}

static bool write_in_mode(FILE *file, const picture *content, const char *mode) {
    const int descriptor = dup(fileno(file));
    gzFile compressor = descriptor < 0 ? NULL : gzdopen(descriptor, mode);
    if (!compressor) return write_failed();
    gzbuffer(compressor, 1 << 17);
    const bool done = encode(compressor, content);
    return gzclose(compressor) == Z_OK ? done : done && write_failed();
}

bool write_nifti(FILE *file, const picture *content) { return write_in_mode(file, content, "wT"); }

bool write_nifti_gz(FILE *file, const picture *content) {
    return write_in_mode(file, content, "w1");
}
