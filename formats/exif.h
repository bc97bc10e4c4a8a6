// The orientation in the EXIF data of JPEG and PNG files.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t bytes[26];
} exif_data;

// 1, which is upright, unless the data says otherwise.
uint16_t exif_orientation(const uint8_t *bytes, size_t size);

exif_data exif_with_orientation(uint16_t orientation);
