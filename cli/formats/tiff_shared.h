// What the parts of the TIFF reader and writer share.
#pragma once

#include "formats/formats.h"
#include "formats/mark.h"

#include <tiffio.h>

// Sends this thread's libtiff errors to failure_cause(), after `prefix`, and forgets earlier ones.
void watch_tiff_errors(const char *prefix);

// Whether libtiff has reported an error since then. It does not return all of them.
bool tiff_has_failed(void);

// Is false. Records `cause` unless libtiff has given a better one.
bool tiff_failure(const char *cause);

// The mark for the current page's Software tag, which holds where the page's pixels end.
file_mark tiff_mark(TIFF *tiff);

// Fills in everything about the current page but its data. The palette is the caller's to free.
bool describe_tiff_page(TIFF *tiff, raster *page);

// Decodes the current page to `to`, in the form that describe_tiff_page gave.
bool decode_tiff_page(file_reading *in, TIFF *tiff, const raster *page, uint8_t *to);

// How the pages of one series are laid out. Each axis is Z (depth), C (channel) or T (batch).
typedef struct {
    char axes[SKERRY_MAX_AXES + 1]; // the slowest first
    int64_t lengths[SKERRY_MAX_AXES];
    int64_t first_page;
    int64_t *pages;  // the page of each plane; NULL when they follow `first_page` in order
    bool contiguous; // there is one page, and the other planes follow its pixels in the file
} tiff_series;

typedef struct {
    tiff_series *series; // none when the file says nothing about its axes
    size_t count;
} tiff_layout;

// Reads the description that ImageJ, an OME writer or tifffile left on the first page.
bool read_tiff_layout(file_reading *in, const char *description, const raster *first_page,
                      int64_t pages, tiff_layout *layout);
void free_tiff_layout(tiff_layout *layout);

// The product of the lengths of the axes with that letter.
int64_t series_length(const tiff_series *series, char axis);
int64_t series_page(const tiff_series *series, int64_t frame, int64_t slice, int64_t channel);
