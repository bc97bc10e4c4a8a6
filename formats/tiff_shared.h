// What the parts of the TIFF reader and writer share.
#pragma once

#include "formats/mark.h"
#include "formats/reading.h"

#include <tiffio.h>

// Sends this thread's libtiff errors to failure_cause(), after `prefix`, and forgets earlier ones.
void watch_tiff_errors(const char *prefix);

// Whether libtiff has reported an error since then. It does not return all of them.
bool tiff_has_failed(void);

// Is false. Records `cause` unless libtiff has given a better one.
bool tiff_failure(const char *cause);

static inline int64_t page_count(const raster *source) {
    return raster_pixels(source) / raster_length(source, 0) / raster_length(source, 1);
}

// The mark for the current page's Software tag, which holds where the page's pixels end.
file_mark tiff_mark(TIFF *tiff);

// Fills in everything about the current page but its data. The palette is the caller's to free.
bool describe_tiff_page(TIFF *tiff, raster *page);

// Whether each of the current page's samples is stored as a plane of its own.
bool has_separate_planes(TIFF *tiff);

// Decodes the current page to `to`, in the form that describe_tiff_page gave. If `page` has been
// cut down to one of several separate planes, `first_plane` says which.
bool decode_tiff_page(file_reading *in, TIFF *tiff, raster *page, int first_plane, uint8_t *to);

// ---- Series of pages ----

// How the pages of one series are laid out. Each axis is Z (depth), C (channel) or T (batch).
typedef struct {
    char axes[SKERRY_MAX_AXES + 1]; // the slowest first
    int64_t lengths[SKERRY_MAX_AXES];
    int64_t first_page;
    int64_t *pages;         // the page of each plane; NULL when they follow `first_page` in order
    bool contiguous;        // there is one page, and the other planes follow its pixels in the file
    bool named;             // the file says that Z is depth and T is time
    int planes_a_page;      // if the last axis runs through each page's samples; otherwise 0
    bool own_geometry;      // its first page describes a geometry of its own
    const char *ome_pixels; // its element in the description
} tiff_series;

typedef enum { WRITER_UNKNOWN, WRITER_IMAGEJ, WRITER_OME, WRITER_TIFFFILE } tiff_writer;

typedef struct {
    tiff_writer writer;
    char *description;   // of the first page
    tiff_series *series; // none when the file says nothing about its axes
    size_t count;
} tiff_layout;

bool add_series(tiff_layout *layout, const tiff_series *series);
void forget_series(tiff_layout *layout);

// For a description of so many planes that does not fit the pages. It forgets the series, so that
// the pages are a plain stack, if that cannot be wrong or if the user has said what they are.
bool layout_disagrees(const file_reading *in, const char *writer, double planes, int64_t pages,
                      tiff_layout *layout);

// A double, because the lengths come from the file and their product may be absurd.
double plane_count(const tiff_series *series);

// The product of the lengths of the axes with that letter.
int64_t series_length(const tiff_series *series, char axis);
int64_t series_plane(const tiff_series *series, int64_t frame, int64_t slice, int64_t channel);
int64_t page_of_plane(const tiff_series *series, int64_t plane);

// ---- Descriptions ----

bool is_imagej(const char *description);
bool read_imagej_layout(const file_reading *in, int64_t pages, tiff_layout *layout);
// Adds to what the page's own tags have said.
void read_imagej_meaning(const char *description, raster *target);

// False for a single page that its own tags describe in full.
bool needs_imagej_description(const raster *source);
typedef struct {
    char text[512];
} imagej_description;
imagej_description describe_as_imagej(const raster *source);

bool is_ome(const char *description);
bool read_ome_layout(const file_reading *in, int samples, int64_t pages, tiff_layout *layout);
// `pixels` is a series' element, or NULL for the description's first.
void read_ome_geometry(const char *description, const char *pixels, geometry *place);

bool is_tifffile(const char *description);
// The series that starts on the current page, which `page` describes, and how many pages it takes.
// That is 0 if the page's description does not fit them.
int64_t read_tifffile_series(file_reading *in, TIFF *tiff, const raster *page, int64_t pages_left,
                             tiff_series *series);
// Makes series that are all alike into one batch.
void join_tifffile_series(tiff_layout *layout);
void read_tifffile_meaning(const char *description, raster *target);
// Text to free, or NULL.
char *describe_as_tifffile(const raster *source);

// ---- Just enough XML for OME and GDAL ----

// Finds the next start tag with that name, in any namespace, and gives what follows the name.
const char *next_element(const char *at, const char *end, const char *name);

// The start of the attribute's value, which ends at a quotation mark; or "".
const char *attribute(const char *element, const char *name);

// ---- GeoTIFF and GDAL ----

void read_no_data(TIFF *tiff, raster *page);
// `sample` is the one that will be used.
void read_geotiff_meaning(TIFF *tiff, int sample, raster *target);
bool keep_geotiff_tags(TIFF *tiff, kept_metadata *kept);
void set_geotiff_tags(TIFF *tiff, const picture *content, const raster *source);

static inline const char *page_description(TIFF *tiff) {
    const char *description = "";
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    return description;
}
