// JPEG, through libjpeg.
#include "formats/codecs.h"
#include "formats/exif.h"

#include <jpeglib.h>

#include <jerror.h>
#include <setjmp.h>
#include <string.h>

bool is_jpeg(const uint8_t *bytes, size_t size) {
    return size >= 3 && !memcmp(bytes, "\xff\xd8\xff", 3);
}

static void on_error(j_common_ptr decoder) {
    char message[JMSG_LENGTH_MAX];
    decoder->err->format_message(decoder, message);
    set_failure("%s JPEG: %s",
                decoder->err->msg_code == JWRN_JPEG_EOF ? "truncated" : "damaged or unsupported",
                message);
    longjmp(*(jmp_buf *)decoder->client_data, 1);
}

// libjpeg only warns about missing or corrupt data, and paints that part grey.
static void on_message(j_common_ptr decoder, int level) {
    const int code = decoder->err->msg_code;
    const bool harmless = code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                          code == JWRN_EXTRANEOUS_DATA || code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !harmless) on_error(decoder);
}

// These files store the light that each ink leaves, as Photoshop does.
static void cmyk_to_rgb(raster *target) {
    uint8_t *samples = target->data;
    const int64_t pixels = raster_pixels(target);
    for (int64_t i = 0; i < pixels; i++) {
        const int light = samples[4 * i + 3];
        for (int c = 0; c < 3; c++) samples[3 * i + c] = (samples[4 * i + c] * light + 127) / 255;
    }
    target->samples = 3;
}

static void read_geometry(j_decompress_ptr decoder, geometry *place) {
    static const char exif[] = "Exif\0";
    place->orientation = 1;
    for (jpeg_saved_marker_ptr marker = decoder->marker_list; marker; marker = marker->next)
        if (marker->data_length > sizeof exif && !memcmp(marker->data, exif, sizeof exif))
            place->orientation =
                exif_orientation(marker->data + sizeof exif, marker->data_length - sizeof exif);
    if (decoder->density_unit != 1 && decoder->density_unit != 2) return;
    place->print_unit = decoder->density_unit == 1 ? PRINT_INCH : PRINT_CENTIMETRE;
    place->print_resolution[AXIS_Y] = decoder->Y_density;
    place->print_resolution[AXIS_X] = decoder->X_density;
}

static bool decode(file_reading *in, j_decompress_ptr decoder) {
    if (setjmp(*(jmp_buf *)decoder->client_data)) return false;
    jpeg_create_decompress(decoder);
    jpeg_mem_src(decoder, in->bytes, in->size);
    jpeg_save_markers(decoder, JPEG_APP0 + 1, UINT16_MAX);
    jpeg_read_header(decoder, TRUE);
    jpeg_calc_output_dimensions(decoder);
    const int64_t shape[] = {decoder->output_height, decoder->output_width};
    raster *target = add_raster(in->picture, SKERRY_UINT8, 2, shape);
    if (!target) return false;
    target->samples = decoder->output_components;
    target->model = target->samples >= 3 ? MODEL_RGB : MODEL_GREY;
    target->lossy_codec = "JPEG";
    read_geometry(decoder, &target->geometry);
    if (!allocate_raster(in, target)) return false;

    jpeg_start_decompress(decoder);
    while (decoder->output_scanline < decoder->output_height) {
        JSAMPROW row =
            (JSAMPROW)target->data + decoder->output_scanline * shape[1] * target->samples;
        jpeg_read_scanlines(decoder, &row, 1);
    }
    if (decoder->out_color_space == JCS_CMYK) cmyk_to_rgb(target);
    jpeg_finish_decompress(decoder);
    return true;
}

bool read_jpeg(file_reading *in) {
    jmp_buf escape;
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct decoder = {.err = jpeg_std_error(&errors),
                                             .client_data = &escape};
    errors.error_exit = on_error;
    errors.emit_message = on_message;
    const bool done = decode(in, &decoder);
    jpeg_destroy_decompress(&decoder);
    return done;
}
