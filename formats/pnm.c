// Netpbm's PBM, PGM and PPM, as text (P1 to P3) and as bytes (P4 to P6).
#include "formats/codecs.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

typedef struct {
    const uint8_t *start, *at, *end;
} cursor;

// Text editors put a byte order mark first.
static size_t mark_size(const uint8_t *bytes, size_t size) {
    return size >= 3 && !memcmp(bytes, "\xef\xbb\xbf", 3) ? 3 : 0;
}

bool is_pnm(const uint8_t *bytes, size_t size) {
    const uint8_t *magic = bytes + mark_size(bytes, size);
    return bytes + size - magic >= 3 && magic[0] == 'P' && magic[1] >= '1' && magic[1] <= '6' &&
           (isspace(magic[2]) || magic[2] == '#');
}

static void skip_comment(cursor *text) {
    if (text->at == text->end || *text->at != '#') return;
    while (text->at < text->end && *text->at != '\n' && *text->at != '\r') text->at++;
}

static void skip_blanks(cursor *text) {
    for (skip_comment(text); text->at < text->end && isspace(*text->at); skip_comment(text))
        text->at++;
}

static size_t line_number(const cursor *text) {
    size_t line = 1;
    for (const uint8_t *at = text->start; at < text->at; at++)
        line += *at == '\n' || (*at == '\r' && (at + 1 == text->end || at[1] != '\n'));
    return line;
}

// The pixels of a plain PBM file are single digits, which need no space between them.
static bool read_number(cursor *text, const char *what, int64_t least, int64_t most, bool one_digit,
                        int64_t *number) {
    skip_blanks(text);
    if (text->at == text->end) return FAIL("truncated: it ends where %s should be", what);
    const uint8_t *first = text->at;
    for (*number = 0; text->at < text->end && isdigit(*text->at) && *number <= most;) {
        *number = *number * 10 + (*text->at++ - '0');
        if (one_digit) break;
    }
    const bool ends = one_digit || text->at == text->end || isspace(*text->at) ||
                      *text->at == '#' || *text->at == '\x1a';
    return (text->at > first && ends && *number >= least && *number <= most) ||
           FAIL("line %zu: %s must be a whole number from %" PRId64 " to %" PRId64,
                line_number(text), what, least, most);
}

static bool read_plain(file_reading *in, cursor *text, raster *target) {
    if (!admit_rasters(in)) return false;
    const int64_t count = raster_pixels(target) * target->samples;
    if (count > text->end - text->at)
        return FAIL("truncated: it is too short for the %" PRId64 " values of its header", count);
    if (!allocate_raster(in, target)) return false;
    const bool bilevel = target->type == SKERRY_BOOL;
    const size_t size = skerry_type_size(target->type);
    for (int64_t i = 0, value; i < count; i++) {
        if (!read_number(text, "a pixel", 0, (int64_t)target->ceiling, bilevel, &value))
            return false;
        set_bits_at(target->data, size, i, bilevel ? !value : value);
    }
    skip_blanks(text);
    if (text->at < text->end && isdigit(*text->at))
        return FAIL("line %zu: there are more values than the header's width and height allow",
                    line_number(text));
    return true;
}

static bool read_bits(file_reading *in, size_t offset, raster *target) {
    const int64_t height = target->shape[0], width = target->shape[1], step = (width + 7) / 8;
    if (!require_bytes(in, offset, (double)(height * step)) || !allocate_raster(in, target))
        return false;
    for (int64_t y = 0; y < height; y++) {
        uint8_t *row = (uint8_t *)target->data + y * width;
        unpack_bits(row, 1, in->bytes + offset + y * step, 1, width);
        for (int64_t x = 0; x < width; x++) row[x] ^= 1;
    }
    return true;
}

static bool read_binary(file_reading *in, cursor *text, raster *target) {
    if (!admit_rasters(in)) return false;
    const bool bilevel = target->type == SKERRY_BOOL;
    const int64_t bytes =
        bilevel ? target->shape[0] * ((target->shape[1] + 7) / 8) : (int64_t)raster_bytes(target);
    // One blank ends the header. Where Windows made it two, the file is one byte too long.
    skip_comment(text);
    if (text->end - text->at == bytes + 2 && !memcmp(text->at, "\r\n", 2)) text->at++;
    const size_t offset = text->at + 1 - text->start;
    if (!(bilevel ? read_bits(in, offset, target) : take_stored_elements(in, target, offset, true)))
        return false;
    text->at += 1 + bytes;

    const size_t size = skerry_type_size(target->type);
    const bool can_exceed = target->ceiling < type_ceiling(target->type);
    for (int64_t i = 0; can_exceed && i < bytes / (int64_t)size; i++)
        if (bits_at(target->data, size, i) > (uint64_t)target->ceiling)
            return FAIL("damaged: a pixel is above the header's maximum of %.0f", target->ceiling);
    skip_blanks(text);
    return true;
}

static bool read_image(file_reading *in, cursor *text) {
    text->at += mark_size(text->at, text->end - text->at) + 2;
    const int kind = text->at[-1] - '0';
    const bool bilevel = kind % 3 == 1;
    int64_t shape[2], maximum = 1;
    if (!read_number(text, "the width", 1, INT32_MAX, false, &shape[1]) ||
        !read_number(text, "the height", 1, INT32_MAX, false, &shape[0]) ||
        (!bilevel && !read_number(text, "the maximum", 1, UINT16_MAX, false, &maximum)))
        return false;

    const skerry_type type = maximum > UINT8_MAX ? SKERRY_UINT16 : SKERRY_UINT8;
    raster *target = add_raster(in->picture, bilevel ? SKERRY_BOOL : type, 2, shape);
    if (!target) return false;
    target->ceiling = (double)maximum;
    target->display.min_is_white = bilevel;
    if (kind % 3 == 0) {
        target->model = MODEL_RGB;
        target->samples = 3;
    }
    return kind <= 3 ? read_plain(in, text, target) : read_binary(in, text, target);
}

bool read_pnm(file_reading *in) {
    cursor text = {in->bytes, in->bytes, in->bytes + in->size};
    do { // a file may hold one image after another
        if (!read_image(in, &text)) return false;
    } while (is_pnm(text.at, text.end - text.at));
    note_extra_bytes(in, text.at - text.start);
    return true;
}
