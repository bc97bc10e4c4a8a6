// PNG, through libpng.
#include "formats/formats.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

bool is_png(const uint8_t *bytes, size_t size) { return size >= 8 && !png_sig_cmp(bytes, 0, 8); }

static void on_error(png_structp png, png_const_charp message) {
    set_failure("%s: %s", (const char *)png_get_error_ptr(png), message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp message) { (void)png, (void)message; }

// ---- Reading ----

typedef struct {
    file_reading *in;
    size_t offset;
    png_structp png;
    png_infop info;
} png_reader;

static void supply_bytes(png_structp png, png_bytep to, size_t size) {
    png_reader *reader = png_get_io_ptr(png);
    if (size > reader->in->size - reader->offset) {
        set_failure("truncated: the PNG data ends early");
        png_longjmp(png, 1);
    }
    memcpy(to, reader->in->bytes + reader->offset, size);
    reader->offset += size;
}

// libpng would read the first frame of an animation and drop the others.
static int refuse_animation(png_structp png, png_unknown_chunkp chunk) {
    if (!memcmp(chunk->name, "acTL", 4) && chunk->size >= 4 && png_get_uint_32(chunk->data) > 1) {
        set_failure("animated PNG is not supported; save the frames as a multi-page TIFF");
        png_longjmp(png, 1);
    }
    return (chunk->name[0] & 32) != 0; // a lower-case first letter marks a chunk as optional
}

static bool read_colours(const png_reader *reader, raster *target) {
    png_bytep alphas = NULL;
    int alpha_count = 0;
    png_color_16p key = NULL;
    png_get_tRNS(reader->png, reader->info, &alphas, &alpha_count, &key);
    const int colour_type = png_get_color_type(reader->png, reader->info);
    target->samples = png_get_channels(reader->png, reader->info);
    if (colour_type != PNG_COLOR_TYPE_PALETTE) {
        const bool rgb = colour_type & PNG_COLOR_MASK_COLOR;
        target->model = rgb ? MODEL_RGB : MODEL_GREY;
        target->alpha_sample = colour_type & PNG_COLOR_MASK_ALPHA ? target->samples - 1 : 0;
        target->has_key = key != NULL;
        if (key)
            memcpy(target->key, (uint16_t[]){rgb ? key->red : key->gray, key->green, key->blue},
                   sizeof target->key);
        return true;
    }
    png_colorp colours = NULL;
    png_get_PLTE(reader->png, reader->info, &colours, &target->palette_size);
    target->model = MODEL_PALETTE;
    target->palette = allocate(target->palette_size, sizeof(palette_entry));
    for (int i = 0; target->palette && i < target->palette_size; i++)
        target->palette[i] = (palette_entry){{colours[i].red, colours[i].green, colours[i].blue},
                                             i < alpha_count ? alphas[i] : UINT8_MAX};
    return target->palette != NULL;
}

static void read_rows(png_reader *reader, raster *target) {
    png_set_packing(reader->png);
    png_set_swap(reader->png);
    const size_t step = raster_bytes(target) / target->shape[0];
    for (int passes = png_set_interlace_handling(reader->png); passes > 0; passes--)
        for (int64_t y = 0; y < target->shape[0]; y++)
            png_read_row(reader->png, (png_bytep)target->data + y * step, NULL);
    png_read_end(reader->png, NULL);
}

static bool decode(png_reader *reader) {
    png_structp png = reader->png;
    png_infop info = reader->info;
    png_set_read_fn(png, reader, supply_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); // --max-pixels is the limit
    png_set_read_user_chunk_fn(png, NULL, refuse_animation);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT); // tRNS changes the result
#ifdef PNG_IGNORE_ADLER32 // a second checksum of the same data, which takes a tenth of the time
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
#endif
    png_read_info(png, info);

    const int depth = png_get_bit_depth(png, info);
    const int64_t shape[] = {png_get_image_height(png, info), png_get_image_width(png, info)};
    picture *result = reader->in->picture;
    raster *target = add_raster(result, depth == 16 ? SKERRY_UINT16 : SKERRY_UINT8, 2, shape);
    if (!target || !read_colours(reader, target)) return false;
    if (depth == 1 && target->model == MODEL_GREY) target->type = SKERRY_BOOL;
    target->ceiling = target->model == MODEL_PALETTE ? UINT8_MAX : (1 << depth) - 1;
    const double across = png_get_x_pixels_per_meter(png, info);
    const double down = png_get_y_pixels_per_meter(png, info);
    if (across > 0 && down > 0)
        result->geometry = (geometry){across / 100, down / 100, UNIT_CENTIMETRE};

    if (!allocate_raster(reader->in, target)) return false;
    read_rows(reader, target);
    return true;
}

static bool try_decode(png_reader *reader) {
    if (setjmp(png_jmpbuf(reader->png))) return false;
    return decode(reader);
}

bool read_png(file_reading *in) {
    png_reader reader = {in};
    reader.png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, "damaged PNG", on_error, ignore_warning);
    reader.info = png_create_info_struct(reader.png);
    const bool done = reader.info ? try_decode(&reader) : FAIL("out of memory");
    png_destroy_read_struct(&reader.png, &reader.info, NULL);
    return done;
}

// ---- Writing ----

typedef struct {
    FILE *file;
    const picture *content;
    int depth;
    uint8_t *row;
    png_structp png;
    png_infop info;
} png_writer;

static void store_bytes(png_structp png, png_bytep data, size_t size) {
    if (!write_bytes(png_get_io_ptr(png), data, size)) png_longjmp(png, 1);
}

static void write_header(const png_writer *writer) {
    const raster *source = writer->content->rasters;
    const bool indexed = source->model == MODEL_PALETTE && source->type == SKERRY_UINT8;
    const int direct = source->model == MODEL_RGB ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY;
    png_set_user_limits(writer->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(writer->png, writer->info, raster_length(source, 0), raster_length(source, 1),
                 writer->depth, indexed ? PNG_COLOR_TYPE_PALETTE : direct, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (indexed) {
        png_color colours[PNG_MAX_PALETTE_LENGTH];
        for (int i = 0; i < source->palette_size; i++) {
            const uint16_t *rgb = source->palette[i].rgb;
            const int shift = source->ceiling > UINT8_MAX ? 8 : 0;
            colours[i] = (png_color){rgb[0] >> shift, rgb[1] >> shift, rgb[2] >> shift};
        }
        png_set_PLTE(writer->png, writer->info, colours, source->palette_size);
    }
    const geometry *kept = &writer->content->geometry;
    const double units_in_metre = kept->resolution_unit == UNIT_INCH ? 1 / 0.0254 : 100;
    const double across = round(kept->x_resolution * units_in_metre);
    const double down = round(kept->y_resolution * units_in_metre);
    if (kept->resolution_unit >= UNIT_INCH && fmax(across, down) <= PNG_UINT_31_MAX)
        png_set_pHYs(writer->png, writer->info, across, down, PNG_RESOLUTION_METER);
    png_write_info(writer->png, writer->info);
}

// Gives row `y` with the depth and byte order of the file, or NULL if a value does not fit.
static const uint8_t *encode_row(const png_writer *writer, int64_t y) {
    const raster *source = writer->content->rasters;
    const int64_t count = raster_length(source, 0) * source->samples;
    const uint8_t *from = (uint8_t *)source->data + y * count * skerry_type_size(source->type);
    if (source->type == SKERRY_UINT8) return from;
    if (source->type == SKERRY_BOOL) return bool_to_black_and_white(writer->row, from, count);
    uint16_t *to = (uint16_t *)writer->row;
    if (source->type == SKERRY_UINT16) {
        memcpy(to, from, count * sizeof *to);
    } else {
        for (double_blocks block = {from, source->type, count}; next_doubles(&block);) {
            for (int64_t i = 0; i < block.count; i++) {
                const double value = block.values[i];
                if (!(value >= 0 && value <= UINT16_MAX && value == (uint16_t)value)) {
                    set_failure(".png holds whole numbers from 0 to 65535, not %.17g; "
                                ".tif and .npy do",
                                value);
                    return NULL;
                }
                to[block.first + i] = (uint16_t)value;
            }
        }
    }
    swap_bytes(to, sizeof *to, count);
    return writer->row;
}

static bool encode(const png_writer *writer) {
    png_set_write_fn(writer->png, writer->file, store_bytes, NULL);
    // A row of a label image mostly repeats the one above, so the differences are long runs of
    // zeros. A search for other matches takes longer and finds little.
    png_set_filter(writer->png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_strategy(writer->png, Z_RLE);
    png_set_compression_level(writer->png, Z_BEST_SPEED);
    png_set_compression_mem_level(writer->png, 5);
    write_header(writer);
    for (int64_t y = 0; y < raster_length(writer->content->rasters, 1); y++) {
        const uint8_t *row = encode_row(writer, y);
        if (!row) return false;
        png_write_row(writer->png, row);
    }
    png_write_end(writer->png, NULL);
    return true;
}

static bool try_encode(const png_writer *writer) {
    if (setjmp(png_jmpbuf(writer->png))) return false;
    return encode(writer);
}

bool write_png(FILE *file, const picture *content) {
    const raster *source = content->rasters;
    const int64_t width = raster_length(source, 0), height = raster_length(source, 1);
    if (width * height != raster_pixels(source))
        return FAIL(".png holds one 2D image, not a stack; .tif, .nii.gz and .npy hold this");
    if (width > PNG_UINT_31_MAX || height > PNG_UINT_31_MAX)
        return FAIL("it is too large for .png; .npy holds it");
    const bool narrow = source->type == SKERRY_UINT8 || source->type == SKERRY_BOOL;
    png_writer writer = {file, content, narrow ? 8 : 16, allocate(width * source->samples, 2)};
    writer.png = png_create_write_struct(PNG_LIBPNG_VER_STRING, "libpng", on_error, ignore_warning);
    writer.info = png_create_info_struct(writer.png);
    const bool done = writer.info && writer.row ? try_encode(&writer) : FAIL("out of memory");
    png_destroy_write_struct(&writer.png, &writer.info);
    free(writer.row);
    return done;
}
