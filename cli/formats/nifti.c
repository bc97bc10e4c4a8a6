// NIfTI-1 and NIfTI-2 in one file, plain or gzipped. libnifti's own file functions go by the name's
// extension, print their errors and fill a truncated volume with zeros, so only its header
// functions are used.
#include "formats/formats.h"
#include "formats/mark.h"

#include <math.h>
#include <nifti2_io.h>
#include <sys/param.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

typedef union {
    nifti_1_header one;
    nifti_2_header two;
} any_header;

// The two versions name their fields alike, but differ in their types and order.
#define IS_TWO(header) ((header)->one.sizeof_hdr == sizeof(nifti_2_header))
#define GET(header, field) (IS_TWO(header) ? (header)->two.field : (header)->one.field)
#define SET(header, field, value)                                                                  \
    (IS_TWO(header) ? (void)((header)->two.field = (value)) : (void)((header)->one.field = (value)))

enum {
    EXTENDER_SIZE = 4,
    MAX_HEADER_SIZE = 64 << 20,
    GZIP_WINDOW = 16 + MAX_WBITS,
    PIECE = 1 << 30
};

static const struct {
    int code;
    skerry_type type;
} types[] = {{DT_UINT8, SKERRY_UINT8},     {DT_UINT8, SKERRY_BOOL},      {DT_INT8, SKERRY_INT8},
             {DT_UINT16, SKERRY_UINT16},   {DT_INT16, SKERRY_INT16},     {DT_UINT32, SKERRY_UINT32},
             {DT_INT32, SKERRY_INT32},     {DT_UINT64, SKERRY_UINT64},   {DT_INT64, SKERRY_INT64},
             {DT_FLOAT32, SKERRY_FLOAT32}, {DT_FLOAT64, SKERRY_FLOAT64}, {DT_RGB24, SKERRY_UINT8},
             {DT_RGBA32, SKERRY_UINT8}};

// ---- The file's bytes, in order ----

typedef struct {
    const uint8_t *at, *end;
    bool compressed, finished;
    z_stream zlib;
} stream;

static bool is_gzip(const uint8_t *bytes, size_t size) {
    return size >= 3 && !memcmp(bytes, "\x1f\x8b\x08", 3);
}

static bool open_stream(stream *from, const uint8_t *bytes, size_t size) {
    *from = (stream){bytes, bytes + size, is_gzip(bytes, size)};
    return !from->compressed || inflateInit2(&from->zlib, GZIP_WINDOW) == Z_OK ||
           FAIL("out of memory");
}

// Inflates up to `*size` bytes, and sets that to how many came.
static bool inflate_some(stream *from, uint8_t *to, size_t *size) {
    z_stream *zlib = &from->zlib;
    if (from->finished) inflateReset(zlib); // parallel compressors write several members
    zlib->next_in = from->at;
    zlib->avail_in = MIN(from->end - from->at, PIECE);
    zlib->next_out = to;
    zlib->avail_out = MIN(*size, PIECE);
    const int status = inflate(zlib, Z_NO_FLUSH);
    from->at = zlib->next_in;
    from->finished = status == Z_STREAM_END;
    *size = zlib->next_out - to;
    if (status == Z_BUF_ERROR) return FAIL("truncated: the compressed data ends early");
    return status == Z_OK || from->finished ||
           FAIL("damaged gzip data: %s", zlib->msg ? zlib->msg : zError(status));
}

static bool take(stream *from, void *to, size_t size) {
    if (!from->compressed) {
        if (size > (size_t)(from->end - from->at)) return FAIL("truncated in its NIfTI header");
        memcpy(to, from->at, size);
        from->at += size;
        return true;
    }
    for (size_t done = 0, came; done < size; done += came) {
        came = size - done;
        if (!inflate_some(from, (uint8_t *)to + done, &came)) return false;
    }
    return true;
}

// Only the end of a gzip member has its checksum.
static bool verify_rest(stream *from) {
    uint8_t rest[4096];
    for (size_t size = sizeof rest; !from->finished; size = sizeof rest)
        if (!inflate_some(from, rest, &size)) return false;
    return true;
}

// ---- Reading ----

// 1, 2, or 0 for other content, about which nifti_header_version would print a complaint.
static int header_version(const uint8_t *bytes) {
    uint32_t size;
    memcpy(&size, bytes, sizeof size);
    if (size > UINT16_MAX) size = __builtin_bswap32(size);
    const int version = size == sizeof(nifti_2_header) ? 2 : size == sizeof(nifti_1_header);
    const uint8_t *magic =
        bytes + (version == 2 ? offsetof(nifti_2_header, magic) : offsetof(nifti_1_header, magic));
    return magic[0] == 'n' && magic[2] == '0' + version && !magic[3] ? version : 0;
}

bool is_nifti(const uint8_t *bytes, size_t size) {
    return size >= sizeof(nifti_1_header) && header_version(bytes);
}

bool is_nifti_gz(const uint8_t *bytes, size_t size) {
    stream from;
    if (!is_gzip(bytes, size) || !open_stream(&from, bytes, size)) return false;
    nifti_1_header start;
    const bool found = take(&from, &start, sizeof start) && is_nifti((void *)&start, sizeof start);
    inflateEnd(&from.zlib);
    return found;
}

// Each extension starts with its size and its code.
static void swap_extensions(uint8_t *at, const uint8_t *end) {
    for (int32_t size = 0; end - at >= 8; at += size) {
        nifti_swap_4bytes(2, at);
        memcpy(&size, at, sizeof size);
        if (size < 8 || size > end - at) return;
    }
}

// Keeps everything before the voxels, for outputs to inherit.
static bool read_header(stream *from, any_header *header, geometry *kept, bool *swapped) {
    if (!take(from, header, sizeof header->one)) return false;
    const int version = header_version((uint8_t *)header);
    const size_t size = version == 2 ? sizeof header->two : sizeof header->one;
    if (!take(from, (char *)header + sizeof header->one, size - sizeof header->one)) return false;
    *swapped = header->one.sizeof_hdr != (int)size;
    if (*swapped) swap_nifti_header(header, version);
    if (GET(header, magic[1]) != '+')
        return FAIL("it is the header of a .hdr and .img pair; convert the pair to one .nii file");

    double offset = version == 2 ? (double)header->two.vox_offset : header->one.vox_offset;
    if (offset == 0) offset = (double)size + EXTENDER_SIZE;
    if (!(offset >= (double)size && offset <= MAX_HEADER_SIZE))
        return FAIL("damaged NIfTI header: the voxels cannot start at byte %g", offset);
    kept->nifti_size = (size_t)offset;
    uint8_t *bytes = kept->nifti_header = allocate(kept->nifti_size, 1);
    if (!bytes || !take(from, bytes + size, kept->nifti_size - size)) return false;
    memcpy(bytes, header, size);
    if (*swapped && kept->nifti_size > size + EXTENDER_SIZE && bytes[size])
        swap_extensions(bytes + size + EXTENDER_SIZE, bytes + kept->nifti_size);

    const int unit = XYZT_TO_SPACE(GET(header, xyzt_units));
    const double mm = unit == NIFTI_UNITS_METER ? 1e3 : unit == NIFTI_UNITS_MICRON ? 1e-3 : 1;
    for (int axis = 0; axis < 3; axis++) {
        const double step = fabs(GET(header, pixdim[3 - axis]));
        kept->voxel_mm[axis] = (isnormal(step) ? step : 1) * mm;
    }
    const bool placed = GET(header, sform_code) > 0;
    kept->points_up[0] = !placed || GET(header, srow_z[2]) >= 0;
    kept->points_up[1] = !placed || GET(header, srow_y[1]) >= 0;
    return true;
}

static raster *describe_voxels(picture *result, const any_header *header) {
    const int64_t ndim = GET(header, dim[0]);
    const int code = GET(header, datatype);
    int64_t shape[7];
    bool valid = ndim >= 1 && ndim <= 7;
    for (int axis = 0; valid && axis < ndim; axis++) {
        shape[axis] = GET(header, dim[ndim - axis]);
        valid = shape[axis] > 0;
    }
    size_t row = 0;
    while (row < COUNT_OF(types) && types[row].code != code) row++;
    if (!valid || row == COUNT_OF(types)) {
        set_failure(valid ? "NIfTI voxels of type %s are not supported"
                          : "damaged NIfTI header: impossible dimensions of %s voxels",
                    nifti_datatype_string(code));
        return NULL;
    }
    raster *target = add_raster(result, types[row].type, (int)ndim, shape);
    if (!target) return NULL;
    target->image_axes = MIN(target->ndim, 3);
    if (code == DT_RGB24 || code == DT_RGBA32) {
        target->model = MODEL_RGB;
        target->samples = code == DT_RGB24 ? 3 : 4;
        target->alpha_sample = code == DT_RGB24 ? 0 : 3;
    }
    return target;
}

static bool apply_scaling(file_reading *in, raster *target, const any_header *header) {
    const double slope = GET(header, scl_slope), stored = GET(header, scl_inter);
    const double intercept = isfinite(stored) ? stored : 0;
    if (!isfinite(slope) || slope == 0 || (slope == 1 && intercept == 0) || target->samples > 1)
        return true;
    const int64_t count = raster_pixels(target);
    if (!in->options->claim(in->options->owner, 0, (double)count * sizeof(double))) return false;
    double *values = allocate(count, sizeof *values);
    if (!values) return false;
    load_doubles(values, target->data, target->type, 0, count);
    for (int64_t i = 0; i < count; i++) values[i] = values[i] * slope + intercept;
    replace_data(target, values, SKERRY_FLOAT64);
    return true;
}

static bool decode(file_reading *in, stream *from) {
    any_header header = {0};
    bool swapped;
    if (!read_header(from, &header, &in->picture->geometry, &swapped)) return false;
    raster *target = describe_voxels(in->picture, &header);
    if (!target) return false;
    if (from->compressed) {
        if (!allocate_raster(in, target) || !take(from, target->data, raster_bytes(target)) ||
            !verify_rest(from))
            return false;
        if (swapped)
            swap_bytes(target->data, skerry_type_size(target->type), raster_pixels(target));
    } else if (!take_stored_elements(in, target, from->at - in->bytes, swapped)) {
        return false;
    }
    return apply_scaling(in, target, &header);
}

bool read_nifti(file_reading *in) {
    stream from;
    if (!open_stream(&from, in->bytes, in->size)) return false;
    const bool done = decode(in, &from);
    if (from.compressed) inflateEnd(&from.zlib);
    return done;
}

// ---- The mark, which holds a checksum of the voxels ----

// Fletcher's two sums, over words of 64 bits. A CRC would take as long as writing the file does.
typedef struct {
    uint64_t plain, weighted;
} checksum;

// All parts but the last must be whole words.
static void add_to_checksum(checksum *sums, const uint8_t *bytes, size_t size) {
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

static file_mark mark_of(checksum sums) {
    return make_mark(sums.plain * 0x9e3779b97f4a7c15U + sums.weighted);
}

static bool has_right_mark(stream *from, picture *described) {
    any_header header = {0};
    bool swapped;
    if (!read_header(from, &header, &described->geometry, &swapped)) return false;
    const char *comment = GET(&header, descrip);
    const raster *voxels = describe_voxels(described, &header);
    if (!voxels || strncmp(comment, make_mark(0).text, strlen("Skerry ")) != 0) return false;
    uint64_t left = skerry_type_size(voxels->type) * voxels->samples;
    for (int axis = 0; axis < voxels->ndim; axis++) left *= voxels->shape[axis];
    checksum sums = {0};
    uint8_t part[1 << 16];
    for (size_t size; (size = MIN(left, sizeof part)); left -= size) {
        if (!take(from, part, size)) return false;
        add_to_checksum(&sums, part, size);
    }
    return !strncmp(comment, mark_of(sums).text, sizeof(file_mark));
}

bool is_marked_nifti(const uint8_t *bytes, size_t size) {
    stream from;
    if (!(is_nifti(bytes, size) || is_nifti_gz(bytes, size)) || !open_stream(&from, bytes, size))
        return false;
    picture described = {0};
    const bool marked = has_right_mark(&from, &described);
    free_picture(&described);
    if (from.compressed) inflateEnd(&from.zlib);
    return marked;
}

// ---- Writing ----

// A header for an array from another format. Its batch axes become the fourth.
static bool make_header(const raster *source, any_header *header) {
    int64_t dim[8] = {source->ndim > source->image_axes ? 4 : source->ndim, 1, 1, 1, 1, 1, 1, 1};
    int64_t longest = 0;
    for (int axis = 0; axis < source->ndim; axis++) {
        int64_t *length = &dim[axis < source->image_axes ? 1 + axis : 4];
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
    return true;
}

static bool put(gzFile file, const void *data, size_t size) {
    return gzfwrite(data, 1, size, file) == size || write_failed();
}

static bool encode(gzFile file, const picture *content) {
    const raster *source = content->rasters;
    const geometry *kept = &content->geometry;
    size_t row = 0;
    while (row < COUNT_OF(types) && types[row].type != source->type) row++;
    if (row == COUNT_OF(types))
        return FAIL("NIfTI cannot hold %s; .npy can", skerry_type_name(source->type));
    any_header header = {0};
    if (kept->nifti_header)
        memcpy(&header, kept->nifti_header, MIN(kept->nifti_size, sizeof header));
    else if (!make_header(source, &header))
        return false;

    // Extensions and the intent describe the input's values, such as by naming its classes.
    const size_t size = header.one.sizeof_hdr;
    const bool same_values = !content->holds_labels && source->type != SKERRY_BOOL;
    const bool extended = same_values && kept->nifti_size > size + EXTENDER_SIZE;
    const size_t offset = extended ? kept->nifti_size : size + EXTENDER_SIZE;
    if (!same_values) {
        SET(&header, intent_code, content->holds_labels ? NIFTI_INTENT_LABEL : NIFTI_INTENT_NONE);
        SET(&header, intent_name[0], '\0');
        SET(&header, cal_min, 0);
        SET(&header, cal_max, 0);
    }
    SET(&header, datatype, types[row].code);
    SET(&header, bitpix, 8 * skerry_type_size(source->type));
    SET(&header, scl_slope, 1);
    SET(&header, scl_inter, 0);
    SET(&header, vox_offset, offset);
    checksum sums = {0};
    add_to_checksum(&sums, source->data, raster_bytes(source));
    strncpy(GET(&header, descrip), mark_of(sums).text, sizeof header.one.descrip);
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
