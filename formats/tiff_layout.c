// Series of TIFF pages, and the order of their planes.
#include "formats/tiff_shared.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

int64_t series_length(const tiff_series *series, char axis) {
    int64_t length = 1;
    for (int i = 0; series->axes[i]; i++)
        if (series->axes[i] == axis) length *= series->lengths[i];
    return length;
}

int64_t series_plane(const tiff_series *series, int64_t frame, int64_t slice, int64_t channel) {
    int64_t plane = 0, step = 1;
    for (int i = (int)strlen(series->axes) - 1; i >= 0; step *= series->lengths[i--]) {
        int64_t *index = series->axes[i] == 'T'   ? &frame
                         : series->axes[i] == 'Z' ? &slice
                                                  : &channel;
        plane += *index % series->lengths[i] * step;
        *index /= series->lengths[i];
    }
    return plane;
}

int64_t page_of_plane(const tiff_series *series, int64_t plane) {
    return series->pages ? series->pages[plane]
                         : series->first_page + plane / MAX(series->planes_a_page, 1);
}

double plane_count(const tiff_series *series) {
    double planes = 1;
    for (int i = 0; series->axes[i]; i++) planes *= (double)series->lengths[i];
    return planes;
}

bool add_series(tiff_layout *layout, const tiff_series *series) {
    if (!grow(&layout->series, layout->count, sizeof *series)) return false;
    layout->series[layout->count++] = *series;
    return true;
}

void forget_series(tiff_layout *layout) {
    for (size_t i = 0; i < layout->count; i++) free(layout->series[i].pages);
    free(layout->series);
    layout->series = NULL;
    layout->count = 0;
}

bool layout_disagrees(const file_reading *in, const char *writer, double planes, int64_t pages,
                      tiff_layout *layout) {
    forget_series(layout);
    return pages == 1 || in->options->image_axes ||
           FAIL("its %s description of %.0f planes does not match its %" PRId64
                " pages, as in a set of files; read them with --slices, or as a volume with --ndim "
                "3",
                writer, planes, pages);
}
