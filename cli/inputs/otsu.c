// Otsu's threshold: the split of the histogram with the most variance between its two classes.
#include "inputs/interpret.h"

#include "formats/stored.h"

#include <math.h>
#include <stdlib.h>

// Integers get a bin each, unless there would be more than MOST_BINS.
enum { REAL_BINS = 256, MOST_BINS = 1 << 20 };

typedef struct {
    int64_t *counts;
    int64_t bins;
    double least, most;
} histogram;

static void find_range(const void *data, skerry_type type, int64_t count, histogram *values) {
    double least = values->least, most = values->most;
    for (double_blocks block = {data, type, count}; next_doubles(&block);) {
        for (int64_t i = 0; i < block.count; i++) {
            const double value = block.values[i];
            if (value < least && isfinite(value)) least = value;
            if (value > most && isfinite(value)) most = value;
        }
    }
    values->least = least;
    values->most = most;
}

static void count_values(const void *data, skerry_type type, int64_t count, double bin_width,
                         histogram *values) {
    if (type == SKERRY_UINT8 || type == SKERRY_UINT16) {
        int64_t *counts = values->counts;
        const size_t size = skerry_type_size(type);
        for (int64_t i = 0; i < count; i++) counts[bits_at(data, size, i)]++;
        return;
    }
    for (double_blocks block = {data, type, count}; next_doubles(&block);) {
        for (int64_t i = 0; i < block.count; i++) {
            const double bin = (block.values[i] - values->least) / bin_width;
            // A file that changes while it is read can leave the range that was found.
            if (isfinite(bin))
                values->counts[(int64_t)MIN(MAX(bin, 0), (double)values->bins - 1)]++;
        }
    }
}

// The last bin of the lower class. With one value only, that is its bin.
static int64_t best_split(const histogram *values) {
    double total = 0, total_sum = 0;
    for (int64_t bin = 0; bin < values->bins; bin++) {
        total += (double)values->counts[bin];
        total_sum += (double)values->counts[bin] * (double)bin;
    }
    double below = 0, below_sum = 0, best_variance = -1;
    int64_t best = 0;
    for (int64_t bin = 0; bin < values->bins; bin++) {
        if (!values->counts[bin]) continue;
        below += (double)values->counts[bin];
        below_sum += (double)values->counts[bin] * (double)bin;
        const double above = total - below;
        const double gap = above > 0 ? below_sum / below - (total_sum - below_sum) / above : 0;
        const double variance = below * above * gap * gap;
        if (variance <= best_variance) continue;
        best_variance = variance;
        best = bin;
    }
    return best;
}

bool otsu_threshold(const raster *image, int64_t first, int64_t end, skerry_scalar *threshold) {
    const skerry_type type = image->type;
    histogram values = {.most = type_ceiling(type)};
    if (type != SKERRY_UINT8 && type != SKERRY_UINT16) {
        values = (histogram){.least = INFINITY, .most = -INFINITY};
        for (raster_pieces piece = {image, first, end}; next_piece(&piece);)
            find_range(piece.data, type, piece.count, &values);
    }
    *threshold =
        (skerry_scalar){SKERRY_SCALAR_FLOAT64, .as_real = isfinite(values.most) ? values.most : 0};
    if (values.least >= values.most) return true;

    const double range = values.most - values.least;
    const bool exact = (type_kind(type) != 'f' || image->was_integer) && range < MOST_BINS;
    const double bin_width = exact ? 1 : range / REAL_BINS;
    values.bins = exact ? (int64_t)range + 1 : REAL_BINS;
    values.counts = calloc(values.bins, sizeof *values.counts);
    if (!values.counts) return FAIL("out of memory");
    for (raster_pieces piece = {image, first, end}; next_piece(&piece);)
        count_values(piece.data, type, piece.count, bin_width, &values);
    threshold->as_real =
        values.least + ((double)best_split(&values) + (exact ? 0 : 0.5)) * bin_width;
    free(values.counts);
    return true;
}
