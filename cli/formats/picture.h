// The content of an image file in memory: its arrays, their geometry, and notes for the user.
#pragma once

#include "formats/elements.h"
#include "formats/failure.h"

#include <stdio.h>

typedef enum {
    MODEL_GREY,    // one number a pixel; further samples, apart from alpha, are separate channels
    MODEL_PALETTE, // an index into `palette`
    MODEL_RGB,
    MODEL_PACKED_RGB,     // one number that holds red, green and blue, from the top down
    MODEL_PALETTE_LEVELS, // the grey levels that indices into `palette` stood for
} pixel_model;

typedef struct {
    uint16_t rgb[3];
    uint8_t alpha;
} palette_entry;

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
    int image_axes; // how many trailing axes make one image; 0 when the file does not say
    int samples;
    int alpha_sample; // 0 for none
    pixel_model model;
    double ceiling; // the largest sample or palette colour that the file can hold; 0 for any
    bool lossy, min_is_white;
    bool has_key; // pixels of the colour `key` are transparent
    uint16_t key[3];
    palette_entry *palette;
    int palette_size;
} raster;

enum { UNIT_NONE = 1, UNIT_INCH, UNIT_CENTIMETRE }; // as TIFF numbers them

// What outputs inherit from the input. Zero means unknown.
typedef struct {
    double x_resolution, y_resolution; // pixels in one unit
    uint16_t resolution_unit;
    uint16_t orientation; // TIFF's code
    char unit[32];        // ImageJ's name for the unit
    double slice_spacing, frame_interval;
    double voxel_mm[3]; // z, y, x
    bool points_up[3];  // the axis runs towards the head or the face, so it is drawn upwards
    void *nifti_header; // in this machine's byte order, followed by its extensions
    size_t nifti_size;
} geometry;

typedef enum {
    NOTE_EXTRA_BYTES,
    NOTE_SEPARATE_PAGES,
    NOTE_MISSING_TILES,
    NOTE_MIN_IS_WHITE,
    NOTE_GREY_PALETTE,
    NOTE_COLOUR_PALETTE,
    NOTE_INTENSITY_PALETTE,
    NOTE_HIDDEN_BY_ALPHA,
    NOTE_MOSTLY_WHITE,
    NOTE_PHOTOGRAPH,
    NOTE_COLOUR_AXIS,
    NOTE_PARTIAL_PREVIEW,
    NOTE_KINDS
} note_kind;

typedef struct {
    raster *rasters; // several when pages differ in size or kind
    size_t count;
    geometry geometry;
    bool holds_labels;   // as opposed to the input's own values
    bool channel_chosen; // the reader has already applied the channel option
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

// Gives the raster new data, which it then owns, of one sample a pixel.
void replace_data(raster *self, void *data, skerry_type type);

// Keeps the first note of each kind.
void add_note(picture *self, note_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void free_picture(picture *self);
