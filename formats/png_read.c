// Reading PNG through libpng.
#include "formats/codecs.h"
#include "formats/png_shared.h"
#include "formats/scaling.h"

#include <stdlib.h>
#include <string.h>

bool is_png(const uint8_t *bytes, size_t size) { return size >= 8 && !png_sig_cmp(bytes, 0, 8); }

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
    display *shown = &target->display;
    png_get_PLTE(reader->png, reader->info, &colours, &shown->palette_size);
    target->model = MODEL_PALETTE;
    shown->palette_ceiling = UINT8_MAX;
    shown->palette = allocate(shown->palette_size, sizeof(palette_entry));
    for (int i = 0; shown->palette && i < shown->palette_size; i++)
        shown->palette[i] = (palette_entry){{colours[i].red, colours[i].green, colours[i].blue},
                                            i < alpha_count ? alphas[i] : UINT8_MAX};
    return shown->palette != NULL;
}

// pCAL spreads the stored numbers over the range from x0 to x1, and gives a function of that.
static bool read_scale(const png_reader *reader, raster *target) {
    char *purpose, *unit, **parameters;
    png_int_32 x0, x1;
    int equation, count;
    if (target->model != MODEL_GREY || !png_get_pCAL(reader->png, reader->info, &purpose, &x0, &x1,
                                                     &equation, &count, &unit, &parameters))
        return true;
    if (equation != PNG_EQUATION_LINEAR || count < 2)
        return FAIL("its pCAL chunk is not linear, which is not supported");
    const double offset = strtod(parameters[0], NULL), span = strtod(parameters[1], NULL);
    target->scale = linear_scale(span / target->ceiling, offset + span * x0 / ((double)x1 - x0));
    return true;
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
    if (setjmp(png_jmpbuf(reader->png))) return false;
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
    read_png_geometry(png, info, &target->geometry);
    if (!read_scale(reader, target) || !allocate_raster(reader->in, target)) return false;
    read_rows(reader, target);
    return true;
}

bool read_png(file_reading *in) {
    png_reader reader = {in};
    reader.png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, "damaged PNG", on_error, ignore_warning);
    reader.info = png_create_info_struct(reader.png);
    const bool done = reader.info ? decode(&reader) : FAIL("out of memory");
    png_destroy_read_struct(&reader.png, &reader.info, NULL);
    return done;
}
