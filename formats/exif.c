// The orientation in EXIF data, which is a TIFF header and directories without an image.
#include "formats/exif.h"

enum { HEADER_SIZE = 8, ENTRY_SIZE = 12, VALUE_OFFSET = 8, ORIENTATION_TAG = 0x112 };

static uint32_t number_at(const uint8_t *exif, size_t offset, int size) {
    uint32_t number = 0;
    for (int i = 0; i < size; i++)
        number = number << 8 | exif[offset + (*exif == 'M' ? i : size - 1 - i)];
    return number;
}

uint16_t exif_orientation(const uint8_t *bytes, size_t size) {
    const size_t directory = size >= HEADER_SIZE ? number_at(bytes, 4, 4) : size;
    if (directory + 2 > size) return 1;
    size_t entry = directory + 2;
    for (uint32_t left = number_at(bytes, directory, 2); left && entry + ENTRY_SIZE <= size;
         left--, entry += ENTRY_SIZE) {
        const uint32_t value = number_at(bytes, entry + VALUE_OFFSET, 2);
        if (number_at(bytes, entry, 2) == ORIENTATION_TAG && value >= 1 && value <= 8) return value;
    }
    return 1;
}

exif_data exif_with_orientation(uint16_t orientation) {
    // clang-format off
    return (exif_data){{
        'M', 'M', 0, 42, 0, 0, 0, HEADER_SIZE,
        0, 1,                                         // one entry:
        ORIENTATION_TAG >> 8, ORIENTATION_TAG & 0xff,
        0, 3, 0, 0, 0, 1,                             // one number of 16 bits
        0, (uint8_t)orientation,
    }};
    // clang-format on
}
