// Reading NIfTI-1 and NIfTI-2 in one file, plain or gzipped. libnifti's own file functions go by
// the name's extension, print their errors and fill a truncated volume with zeros, so only its
// header functions are used.
#include "formats/codecs.h"
#include "formats/nifti_shared.h"
#include "formats/scaling.h"

#define ZLIB_CONST
#include <zlib.h>

enum { MAX_HEADER_SIZE = 64 << 20, GZIP_WINDOW = 16 + MAX_WBITS, PIECE = 1 << 30 };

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
static bool read_header(stream *from, any_header *header, kept_metadata *kept, bool *swapped) {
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
    while (row < NIFTI_TYPES && nifti_types[row].code != code) row++;
    if (!valid || row == NIFTI_TYPES) {
        set_failure(valid ? "NIfTI voxels of type %s are not supported"
                          : "damaged NIfTI header: impossible dimensions of %s voxels",
                    nifti_datatype_string(code));
        return NULL;
    }
    raster *target = add_raster(result, nifti_types[row].type, (int)ndim, shape);
    if (!target) return NULL;
    target->image_axes = MIN(target->ndim, 3);
    for (int i = 0; i < MIN(target->ndim, 4); i++) target->axes[ndim - 1 - i] = "XYZT"[i];
    if (code == DT_RGB24 || code == DT_RGBA32) {
        target->model = MODEL_RGB;
        target->samples = code == DT_RGB24 ? 3 : 4;
        target->alpha_sample = code == DT_RGB24 ? 0 : 3;
    }
    return target;
}

static bool decode(file_reading *in, stream *from) {
    any_header header = {0};
    bool swapped;
    if (!read_header(from, &header, &in->picture->kept, &swapped)) return false;
    raster *target = describe_voxels(in->picture, &header);
    if (!target) return false;
    read_nifti_geometry(in->picture, &header, &target->geometry);
    if (target->samples == 1)
        target->scale = linear_scale(GET(&header, scl_slope), GET(&header, scl_inter));
    if (!from->compressed) return take_stored_elements(in, target, from->at - in->bytes, swapped);
    if (!allocate_raster(in, target) || !take(from, target->data, raster_bytes(target)))
        return false;
    if (swapped) swap_bytes(target->data, skerry_type_size(target->type), raster_pixels(target));
    return verify_rest(from);
}

bool read_nifti(file_reading *in) {
    stream from;
    if (!open_stream(&from, in->bytes, in->size)) return false;
    const bool done = decode(in, &from);
    if (from.compressed) inflateEnd(&from.zlib);
    return done;
}

// ---- The mark ----

static bool has_right_mark(stream *from, picture *described) {
    any_header header = {0};
    bool swapped;
    if (!read_header(from, &header, &described->kept, &swapped)) return false;
    const char *mark = find_nifti_mark(&header);
    const raster *voxels = describe_voxels(described, &header);
    if (!voxels || !mark) return false;
    uint64_t left = skerry_type_size(voxels->type) * voxels->samples;
    for (int axis = 0; axis < voxels->ndim; axis++) left *= voxels->shape[axis];
    checksum sums = {0};
    uint8_t part[1 << 16];
    for (size_t size; (size = MIN(left, sizeof part)); left -= size) {
        if (!take(from, part, size)) return false;
        add_to_checksum(&sums, part, size);
    }
    return !strcmp(mark, mark_of(sums).text);
}

bool is_marked_nifti(const uint8_t *bytes, size_t size) {
    stream from;
    if (!open_stream(&from, bytes, size)) return false;
    picture described = {0};
    const bool marked = has_right_mark(&from, &described);
    free_picture(&described);
    if (from.compressed) inflateEnd(&from.zlib);
    return marked;
}
