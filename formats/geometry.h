// Where an array's pixels lie, and how large they are. Zero and "" mean unknown throughout.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { AXIS_Z, AXIS_Y, AXIS_X }; // the last three axes of an array

typedef enum {
    SPACE_NONE,
    SPACE_BODY, // NIfTI's: x to the right, y to the face, z to the head
    SPACE_MAP,  // GeoTIFF's: x to the east, y to the north
} world_space;

enum { PRINT_INCH = 2, PRINT_CENTIMETRE }; // as TIFF numbers them

typedef struct {
    char text[24];
} unit_name;

typedef struct {
    double spacing[3]; // without a unit, only their proportions mean something
    unit_name unit;
    double frame_interval;
    unit_name time_unit;

    // A pixel's centre lies at `origin`, plus its index along each axis times that axis's step.
    world_space space;
    bool placed;
    double origin[3], steps[3][3]; // in `unit`; the last index is the world's x, y or z
    int map_system;                // its EPSG code

    // How to show the image, which says nothing about its subject.
    double print_resolution[3]; // pixels in one `print_unit`, along y and x
    uint16_t print_unit;
    uint16_t orientation; // TIFF's and EXIF's code, from 1 to 8
} geometry;

// The one spelling of a unit that files spell in many ways, such as "um". Pixels give "". An
// unknown unit keeps its name, in printable ASCII.
unit_name parse_unit(const char *text, int length);

// 0 if the two units are unrelated.
double convert_unit(double amount, const char *from, const char *to);

// Whether the last `axes` axes have a known size, in a unit that is no angle.
bool is_calibrated(const geometry *self, int axes);

// The short decimal that a number of 32 bits stood for, if there is one; otherwise the number.
double undo_single_precision(double value);

double vector_length(const double vector[3]);

// Whether NIfTI and PNG, which know only metric units, can hold the size of the pixels.
bool has_metric_spacing(const geometry *place);
