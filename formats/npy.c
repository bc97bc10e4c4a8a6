// NumPy's NPY format, versions 1 to 3: a Python dict that describes the array, then its elements.
#include "formats/codecs.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_SIZE = sizeof MAGIC - 1, MAX_HEADER = 10000 /* NumPy's own limit */ };

typedef struct {
    skerry_type type;
    bool swapped, fortran_order;
    int ndim;
    int64_t shape[SKERRY_MAX_AXES];
} npy_header;

bool is_npy(const uint8_t *bytes, size_t size) {
    return size >= MAGIC_SIZE && !memcmp(bytes, MAGIC, MAGIC_SIZE);
}

// Steps over white space and `word`, if that comes next.
static bool accept(const char **text, const char *word) {
    while (isspace((unsigned char)**text)) ++*text;
    if (strncmp(*text, word, strlen(word)) != 0) return false;
    *text += strlen(word);
    return true;
}

static bool parse_string(const char **text, char *value, size_t capacity) {
    if (!accept(text, "'") && !accept(text, "\"")) return false;
    const char *end = strchr(*text, (*text)[-1]);
    if (!end) return false;
    snprintf(value, capacity, "%.*s", (int)(end - *text), *text);
    *text = end + 1;
    return true;
}

static bool damaged(void) { return FAIL("damaged NPY header"); }

static bool parse_descr(const char **text, npy_header *header) {
    char descr[16];
    if (accept(text, "[")) return FAIL("it holds records; save one field as an array of numbers");
    if (!parse_string(text, descr, sizeof descr) || !*descr) return damaged();
    const char *code = descr + (strchr("<>|=", *descr) != NULL);
    header->swapped = *descr == '>';
    header->type = strlen(code) == 2 ? type_of_kind(code[0], code[1] - '0') : 0;
    return header->type ||
           FAIL("its elements are of type '%s', not bool, integers or floats of up to 64 bits",
                descr);
}

static bool parse_shape(const char **text, npy_header *header) {
    if (!accept(text, "(")) return damaged();
    for (header->ndim = 0; !accept(text, ")"); accept(text, ",")) {
        if (!isdigit((unsigned char)**text)) return damaged();
        if (header->ndim == SKERRY_MAX_AXES)
            return FAIL("it has more than %d axes", SKERRY_MAX_AXES);
        char *end;
        header->shape[header->ndim++] = strtoll(*text, &end, 10);
        *text = end + (*end == 'L'); // Python 2 marked long integers
    }
    return header->ndim || FAIL("it holds a single number, not an image");
}

static bool parse_header(const char *text, npy_header *header) {
    bool has_order = false;
    if (!accept(&text, "{")) return damaged();
    for (; !accept(&text, "}"); accept(&text, ",")) {
        char key[16];
        if (!parse_string(&text, key, sizeof key) || !accept(&text, ":")) return damaged();
        if (!strcmp(key, "descr")) {
            if (!parse_descr(&text, header)) return false;
        } else if (!strcmp(key, "shape")) {
            if (!parse_shape(&text, header)) return false;
        } else {
            header->fortran_order = accept(&text, "True");
            has_order = header->fortran_order || accept(&text, "False");
            if (!has_order || strcmp(key, "fortran_order") != 0) return damaged();
        }
    }
    return (header->type && header->ndim && has_order) || damaged();
}

static void take_last_axis_as_colours(raster *target) {
    target->samples = (int)target->shape[2];
    target->alpha_sample = target->samples == 4 ? 3 : 0;
    target->model = MODEL_RGB;
    target->ndim = target->image_axes = 2;
    strcpy(target->axes, "YX");
}

bool read_npy(file_reading *in) {
    if (in->size < MAGIC_SIZE + 6) return FAIL("truncated in its NPY header");
    const int version = in->bytes[MAGIC_SIZE];
    if (version < 1 || version > 3) return FAIL("NPY version %d is not supported", version);
    const size_t length_size = version == 1 ? 2 : 4, start = MAGIC_SIZE + 2 + length_size;
    uint32_t length = 0;
    memcpy(&length, in->bytes + MAGIC_SIZE + 2, length_size);
    if (length > MAX_HEADER) return damaged();
    if (length > in->size - start) return FAIL("truncated in its NPY header");

    char text[MAX_HEADER + 1];
    memcpy(text, in->bytes + start, length);
    text[length] = '\0';
    npy_header header = {0};
    if (!parse_header(text, &header)) return false;

    const read_options *options = in->options;
    raster *target = add_raster(in->picture, header.type, header.ndim, header.shape);
    if (!target) return false;
    const int64_t last = raster_length(target, 0);
    const bool may_be_colour =
        header.ndim == 3 && (last == 3 || last == 4) && MIN(header.shape[0], header.shape[1]) > 4;
    const bool is_colour = may_be_colour && options->channel.kind;
    if (!(is_colour ? take_stored_elements : take_or_leave_elements)(in, target, start + length,
                                                                     header.swapped))
        return false;
    note_extra_bytes(in, start + length + raster_bytes(target));
    if (header.fortran_order && (is_colour || !options->any_order) &&
        !reorder_from_fortran(in, target))
        return false;
    if (is_colour) take_last_axis_as_colours(target);
    if (may_be_colour && !is_colour && !options->image_axes)
        add_note(in->picture, NOTE_MAY_BE_COLOURS,
                 "it is read as a volume; if its last axis holds colours, %s picks one",
                 options->channel_option);
    return true;
}

bool write_npy_header(FILE *file, const raster *source) {
    if (source->type == SKERRY_BFLOAT16) return FAIL(".npy cannot hold bfloat16; .raw can");
    const size_t size = skerry_type_size(source->type);
    char text[128 + 22 * SKERRY_MAX_AXES];
    int length = sprintf(text, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                         size == 1 ? '|' : '<', type_kind(source->type), size);
    for (int axis = 0; axis < source->ndim; axis++)
        length += sprintf(text + length, "%" PRId64 ", ", source->shape[axis]);
    length += sprintf(text + length, ")}");

    // Spaces and a newline bring the elements to a multiple of 64 bytes.
    const int before = MAGIC_SIZE + 4, padded = ROUND_UP(before + length + 1, 64) - before;
    return fprintf(file, MAGIC "\1%c%c%c%-*s\n", 0, padded & 255, padded >> 8, padded - 1, text) >=
               0 ||
           write_failed();
}

bool write_npy(FILE *file, const picture *content) {
    return write_npy_header(file, content->rasters) && write_raw(file, content);
}
