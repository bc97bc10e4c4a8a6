// A colour picture of labels.
#include "outputs/preview.h"

#include <string.h>

// Hue, brightness and paleness cycle with the prime periods
// 479, 79 and 97, so 3.6 million labels in a row all differ. Each step is near a golden section of
// its period, which keeps successive labels far apart.
void colour_of(uint64_t label, uint8_t rgb[3]) {
    const int high = 255 - (int)((label - 1) % 79 * 30 % 79), low = (int)(label % 97 * 60 % 97);
    const int span = high - low, hue = (int)((label - 1) % 479 * 183 % 479) * 6 * span / 479;
    const int rising = low + hue % span, falling = high - hue % span;
    const int sectors[6][3] = {{high, rising, low},  {falling, high, low}, {low, high, rising},
                               {low, falling, high}, {rising, low, high},  {high, low, falling}};
    for (int c = 0; c < 3; c++) rgb[c] = label ? sectors[hue / span][c] : 0;
}

static void draw_plane(const skerry_array *labels, const plane_view *plane) {
    const size_t size = skerry_type_size(labels->type);
    const axis_view right = plane->right;
    uint64_t previous = 0;
    uint8_t colour[3] = {0}, *to = plane->rgb;
    for (int64_t y = 0; y < plane->down.drawn; y++, to += plane->row_bytes) {
        const int64_t row = plane->first + offset_of(&plane->down, y);
        for (int64_t x = 0; x < right.drawn; x++) {
            const uint64_t label = bits_at(labels->data, size, row + offset_of(&right, x));
            if (label != previous) colour_of(previous = label, colour);
            memcpy(to + 3 * x, colour, 3);
        }
    }
}

bool draw_preview(const drawing *self, picture *preview) {
    plane_view planes[3];
    const int count = lay_out_planes(self, preview, planes);
    for (int i = 0; i < count; i++) draw_plane(self->labels, &planes[i]);
    return count > 0;
}
