// What an image file means: arrays with named axes, their values, geometry and no-data, and apart
// from those, how to display them. Every reader fills this, and every writer takes it.
#pragma once

#include "formats/elements.h"
#include "formats/failure.h"
#include "formats/geometry.h"

#include <stdio.h>

typedef enum {
    MODEL_GREY,    // one number a pixel; further samples, apart from alpha, are separate channels
    MODEL_PALETTE, // an index into the palette
    MODEL_RGB,
    MODEL_PACKED_RGB,     // one number that holds red, green and blue, from the top down
    MODEL_PALETTE_LEVELS, // the grey levels that indices into the palette stood for
} pixel_model;

typedef struct {
    uint16_t rgb[3];
    uint8_t alpha;
} palette_entry;

enum { MAX_PALETTE = UINT16_MAX + 1 };

// How to show values. It changes what they are only where a picture is nothing but its looks.
typedef struct {
    palette_entry *palette;
    int palette_size;
    int palette_ceiling;  // of its colours: 255 or 65535
    bool is_lookup_table; // the file says that the indices are the data
    bool min_is_white;
} display;

// The true value of a stored number x, with coefficients a to e.
typedef enum {
    CURVE_NONE,
    CURVE_LINE,            // a + b x
    CURVE_POLYNOMIAL,      // a + b x + ... + e x^4
    CURVE_EXPONENTIAL,     // a exp(b x) + c
    CURVE_POWER,           // a x^b
    CURVE_LOGARITHM,       // a + b ln(x - c)
    CURVE_RODBARD,         // d + (a - d) / (1 + (x / c)^b)
    CURVE_INVERSE_RODBARD, // c ((x - a) / (d - x))^(1 / b)
    CURVE_GAMMA_VARIATE,   // b (x - a)^c exp((a - x) / d)
    CURVE_GAUSSIAN,        // a + (b - a) exp(-(x - c)^2 / 2 d^2)
    CURVE_OPTICAL_DENSITY, // log10(255 / (a + b x))
} curve_kind;

typedef struct {
    curve_kind curve;
    double coefficients[5];
    bool clips_at_zero;
} value_scale;

typedef enum { HIDDEN_TRANSPARENT = 1, HIDDEN_NO_DATA } hidden_cause;

// Where the elements are that were left in a file.
typedef struct {
    FILE *file;
    int64_t offset;
    bool swapped;
} stored_elements;

// One array in C order, with the samples of a pixel side by side.
typedef struct {
    void *data;
    bool borrowed;          // `data` lies in the mapped file
    stored_elements stored; // in place of `data`
    skerry_type type;
    int ndim;
    int64_t shape[SKERRY_MAX_AXES];
    char axes[SKERRY_MAX_AXES + 1]; // X, Y, Z, T, or Q where the file does not say
    int image_axes; // how many trailing axes make one image; 0 when the file does not say
    geometry geometry;

    int samples;
    int alpha_sample;    // 0 for none
    bool channel_chosen; // the reader has already applied the channel option
    pixel_model model;
    display display;
    value_scale scale;
    double ceiling;          // the largest value that the file can hold; 0 for any of the type
    const char *lossy_codec; // its name, if one has changed the values

    bool has_key; // pixels of the colour `key` are transparent
    uint16_t key[3];
    bool has_no_data; // pixels of the value `no_data` were not observed
    double no_data;
    uint8_t *hidden; // for each pixel, 0 or a hidden_cause; NULL when all would be 0

    // What interpreting it has done.
    bool was_scaled;
    bool was_integer;          // it has floats only so that hidden pixels can be NaN
    bool hides_no_data;        // as opposed to taking it for plain background
    bool has_background;       // `background` replaces the value or colour that the user gave
    bool lies_on_transparency; // and is a spare value, which only hidden pixels have
    double background;
} raster;

// A TIFF tag, as libtiff gives it.
typedef struct {
    uint32_t tag, count;
    void *values;
} kept_tag;

// Metadata that an output in the input's format repeats word for word.
typedef struct {
    void *nifti_header; // in this machine's byte order, followed by its extensions
    size_t nifti_size;
    kept_tag *geotiff_tags;
    size_t geotiff_count;
} kept_metadata;

typedef enum {
    HOLDS_VALUES,
    HOLDS_NEW_VALUES,
    HOLDS_MASK,
    HOLDS_LABELS,
    HOLDS_DISTANCES
} picture_content;

typedef enum {
    NOTE_EXTRA_BYTES,
    NOTE_SEPARATE_PAGES,
    NOTE_MISSING_TILES,
    NOTE_MIN_IS_WHITE,
    NOTE_MAY_BE_COLOURS,
    NOTE_SHEAR,
    NOTE_CALIBRATED,
    NOTE_PARTLY_CALIBRATED,
    NOTE_NOT_KEPT,
    NOTE_TURNED,
    NOTE_NO_DATA,
    NOTE_BACKGROUND,
    NOTE_GREY_PALETTE,
    NOTE_COLOUR_PALETTE,
    NOTE_INTENSITY_PALETTE,
    NOTE_TRANSPARENCY,
    NOTE_MOSTLY_WHITE,
    NOTE_PHOTOGRAPH,
    NOTE_PARTIAL_PREVIEW,
    NOTE_UNNAMED_MAP,
    NOTE_UNTURNED_OUTLINES,
    NOTE_KINDS
} note_kind;

typedef struct {
    raster *rasters; // several when pages differ in size or kind
    size_t count;
    kept_metadata kept;
    picture_content content; // of an output: only the input's own values fit all that is kept
    char *notes[NOTE_KINDS];
    void *mapping; // the whole file
    size_t mapping_size;
} picture;

// Appends a grey raster of one sample a pixel, with no data yet. Earlier rasters may move.
raster *add_raster(picture *self, skerry_type type, int ndim, const int64_t *shape);

int64_t raster_pixels(const raster *self);
size_t raster_bytes(const raster *self);

// The length of an axis counted from the last one, which is 0. It is 1 past the first axis.
int64_t raster_length(const raster *self, int from_last);

static inline uint64_t sample_at(const raster *image, size_t size, int64_t pixel, int sample) {
    return bits_at(image->data, size, pixel * image->samples + sample);
}

// How many images its batch axes index.
int64_t raster_images(const raster *self);

// The length of the axis that is depth: the one that the file calls so, or that is labelled so.
int64_t raster_depth(const raster *self);

// The palette's first entry that is fully transparent, or -1.
int transparent_entry(const display *shown);

bool palette_is_grey(const display *shown);

// Gives the raster new data, which it then owns, of one sample a pixel.
void replace_data(raster *self, void *data, skerry_type type);

// Keeps the first note of each kind.
void add_note(picture *self, note_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void free_picture(picture *self);
