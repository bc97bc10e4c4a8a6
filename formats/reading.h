// What every reader is given, and the limits that it must pass before it allocates.
#pragma once

#include "formats/picture.h"

typedef struct {
    enum { CHANNEL_UNSET, CHANNEL_NUMBER, CHANNEL_COLOUR, CHANNEL_ALPHA, CHANNEL_INDEX } kind;
    int number; // from 0; red, green and blue are 0, 1 and 2
} channel_choice;

// The shape and type of a headerless file.
typedef struct {
    int ndim;
    int64_t shape[3];
    skerry_type type;
} raw_layout;

typedef struct {
    int64_t max_pixels;
    raw_layout raw;
    channel_choice channel;
    const char *channel_option; // its name, for messages
    int image_axes;             // 0, or the user's word on how many axes make one image
    bool any_order;             // of the elements will do
    // Asks for the memory to read and process so many pixels, stored in so many bytes.
    bool (*claim)(void *owner, double pixels, double bytes);
    void *owner;

    // Optional. Asks whether so many pixels should be left in their file, where the format allows.
    bool (*leaves)(void *owner, double pixels, double bytes);
    double buffer_bytes; // that a reader may use for such pixels
    const char *temporary_folder;
} read_options;

typedef struct {
    const char *path;
    const uint8_t *bytes; // the whole file, which outlives the picture
    size_t size;
    const read_options *options;
    picture *picture;
    size_t admitted;        // rasters that have passed the limits
    double admitted_pixels; // and their total size
} file_reading;

// Holds the rasters added so far against the limits. Their sizes cannot overflow afterwards.
bool admit_rasters(file_reading *in);

// Admits the raster and gives it memory.
bool allocate_raster(file_reading *in, raster *target);

// Admits the raster and gives it the elements that stand uncompressed at `offset`, without a copy
// where that is possible. `swapped` means big-endian.
bool take_stored_elements(file_reading *in, raster *target, size_t offset, bool swapped);

// The same, unless the options prefer to leave them in the file.
bool take_or_leave_elements(file_reading *in, raster *target, size_t offset, bool swapped);

// Puts elements that are stored in Fortran order into C order: in memory or, for a raster that was
// left in its file, in a temporary file.
bool reorder_from_fortran(file_reading *in, raster *target);

// Fails unless the file has `bytes` bytes from `offset` on.
bool require_bytes(const file_reading *in, size_t offset, double bytes);

// Tells the user if the file goes on after `end`.
void note_extra_bytes(const file_reading *in, size_t end);

// Which of `count` channels the options name. Without a choice, only a single channel will do.
bool choose_channel(const read_options *options, int64_t count, int *channel);
