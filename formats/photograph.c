// Telling photographs and anti-aliased drawings from masks, by their specks: pixels that equal none
// of their eight neighbours. Masks have specks too, so it is the specks' values that decide. Shades
// recur all over an image and lie near or between their neighbours'. A label is used in one place,
// and a class is one of few, in no order. An image that was enlarged by repeating its pixels is
// judged without the repeats.
#include "formats/photograph.h"

#include "formats/colours.h"
#include "formats/stored.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SEGMENT = 1024, // pixels of a row that are read at a time
    LEAST_SAMPLE = 1 << 14,
    MOST_SAMPLE = 1 << 22,
    SAMPLE_SHARE = 16, // between those, one pixel in so many is looked at
    LEAST_PLANES = 8,
    MOST_SPECKS = 2048, // in one plane
    FEWEST_SPECKS = 24,
    ENOUGH_SPECKS = 1024,
    ENOUGH_EDGES = 2048,
    JPEG_NOISE = 24,
    MOST_REPEATS = 8, // of a row; larger blocks are a map's fields rather than a picture's pixels
};

typedef struct {
    double shade, left, right;
} speck;

typedef struct {
    int64_t edges; // pixels that differ from the one to their right
    int64_t specks;
    int64_t between;  // specks whose shade lies between those of two opposite neighbours
    int64_t near;     // whose shade is near those to the left and right, in the order of all shades
    int64_t repeated; // whose shade an earlier speck of their plane has
    int64_t dark, light;   // that lie, with those neighbours, within JPEG's noise of 0 or of 255
    int64_t shades;        // the most that the specks of one plane have
    int64_t common_shades; // the same, of shades that three or more specks have
} tally;

typedef struct {
    const raster *image;
    tally counts;
    int found; // in this plane
    speck specks[MOST_SPECKS];
} inspection;

static double shade_of(const raster *image, double value) {
    if (!(value >= 0)) return value;
    if (image->model == MODEL_PACKED_RGB) {
        const size_t size = skerry_type_size(image->type);
        const uint64_t colour = (uint64_t)value;
        return (double)luminance(packed_channel(colour, size, 0), packed_channel(colour, size, 1),
                                 packed_channel(colour, size, 2));
    }
    const display *shown = &image->display;
    if (image->model != MODEL_PALETTE || shown->is_lookup_table || value >= shown->palette_size)
        return value;
    const uint16_t *rgb = shown->palette[(int)value].rgb;
    return (double)luminance(rgb[0], rgb[1], rgb[2]);
}

// ---- One segment of a row ----

// Counts edges, and says whether three different values stand in a row. Most segments of a mask get
// little further, so this loop is made to be vectorised.
static bool scan_segment(const void *data, size_t size, int count, int *edges) {
    uint16_t changes = 0, triples = 0;
#define SCAN(element)                                                                              \
    for (const element *at = data, *end = at + count - 2; at < end; at++) {                        \
        changes += at[1] != at[2];                                                                 \
        triples += (at[0] != at[1]) & (at[1] != at[2]) & (at[0] != at[2]);                         \
    }                                                                                              \
    break
    switch (size) {
    case 1: SCAN(uint8_t);
    case 2: SCAN(uint16_t);
    case 4: SCAN(uint32_t);
    default: SCAN(uint64_t);
    }
#undef SCAN
    *edges = changes;
    return triples;
}

static bool lies_between(double a, double middle, double b) {
    return (a < middle && middle < b) || (b < middle && middle < a);
}

// The three rows each hold the speck's column and the two beside it.
static void add_if_speck(inspection *self, const double *above, const double *row,
                         const double *below) {
    const double value = row[1];
    if (row[0] == value || row[2] == value || row[0] == row[2]) return;
    for (int x = 0; x < 3; x++)
        if (above[x] == value || below[x] == value || isnan(row[x])) return;
    const raster *image = self->image;
    const speck found = {shade_of(image, value), shade_of(image, row[0]), shade_of(image, row[2])};
    self->counts.between +=
        lies_between(found.left, found.shade, found.right) ||
        lies_between(shade_of(image, above[1]), found.shade, shade_of(image, below[1]));
    const double least = fmin(found.shade, fmin(found.left, found.right));
    const double most = fmax(found.shade, fmax(found.left, found.right));
    self->counts.dark += least >= 0 && most <= JPEG_NOISE;
    self->counts.light += least >= UINT8_MAX - JPEG_NOISE && most <= UINT8_MAX;
    self->specks[self->found++] = found;
}

typedef uint64_t segment[SEGMENT];

// Leaves out each column that equals the one before it, and returns how many stay.
static int drop_repeated_columns(segment rows[3], size_t size, int count) {
    int kept = 1;
    for (int x = 1; x < count; x++) {
        bool differs = false;
        for (int y = 0; y < 3; y++)
            differs |= bits_at(rows[y], size, x) != bits_at(rows[y], size, kept - 1);
        for (int y = 0; differs && y < 3; y++)
            memmove((char *)rows[y] + kept * size, (char *)rows[y] + x * size, size);
        kept += differs;
    }
    return kept;
}

static void find_specks(inspection *self, segment rows[3], int count) {
    const skerry_type type = self->image->type;
    const size_t size = skerry_type_size(type);
    for (int x = 0; x + 2 < count && self->found < MOST_SPECKS; x++) {
        const uint64_t middle = bits_at(rows[1], size, x + 1);
        if (middle == bits_at(rows[1], size, x) || middle == bits_at(rows[1], size, x + 2))
            continue;
        double around[3][3];
        for (int y = 0; y < 3; y++) load_doubles(around[y], rows[y], type, x, 3);
        add_if_speck(self, around[0], around[1], around[2]);
    }
}

// Of equal rows only the first counts, or each speck's value would seem to recur.
static void inspect_segment(inspection *self, int64_t first, int count, int64_t rows_below) {
    const raster *image = self->image;
    const size_t size = skerry_type_size(image->type), bytes = count * size;
    const int64_t width = raster_length(image, 0);
    segment rows[3];
    if (!read_elements(image, first, count, rows[1])) return;
    int edges;
    const bool has_triples = scan_segment(rows[1], size, count, &edges);
    if (!edges || !read_elements(image, first - width, count, rows[0]) ||
        !memcmp(rows[0], rows[1], bytes))
        return;
    self->counts.edges += edges;
    for (int64_t down = 1; down <= MIN(rows_below, MOST_REPEATS); down++) {
        if (!read_elements(image, first + down * width, count, rows[2])) return;
        if (!memcmp(rows[2], rows[1], bytes)) continue;
        if (down > 1) count = drop_repeated_columns(rows, size, count);
        if (down > 1 || has_triples) find_specks(self, rows, count);
        return;
    }
}

// ---- One plane ----

static int compare_doubles(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static int rank_of(double shade, const double *sorted, int count) {
    int low = 0;
    for (int high = count; low < high;) {
        const int middle = (low + high) / 2;
        if (sorted[middle] < shade)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void tally_shades(inspection *self) {
    double shades[MOST_SPECKS];
    for (int i = 0; i < self->found; i++) shades[i] = self->specks[i].shade;
    qsort(shades, self->found, sizeof *shades, compare_doubles);
    int count = 0, common = 0;
    for (int i = 2; i < self->found; i++)
        common += shades[i] == shades[i - 2] && (i == 2 || shades[i] != shades[i - 3]);
    for (int i = 0; i < self->found; i++)
        if (!count || shades[i] != shades[count - 1]) shades[count++] = shades[i];
    for (const speck *each = self->specks; each < self->specks + self->found; each++) {
        const int rank = rank_of(each->shade, shades, count);
        const int gap = MAX(abs(rank - rank_of(each->left, shades, count)),
                            abs(rank - rank_of(each->right, shades, count)));
        self->counts.near += 6 * gap <= count;
    }
    self->counts.specks += self->found;
    self->counts.repeated += self->found - count;
    self->counts.shades = MAX(self->counts.shades, count);
    self->counts.common_shades = MAX(self->counts.common_shades, common);
}

// Steps of this size visit each of `count` places once, and are spread evenly from the start.
static int64_t golden_step(int64_t count) {
    for (int64_t step = (int64_t)(0.618034 * (double)count);; step++) {
        int64_t divisor = count;
        for (int64_t rest = step; rest;) {
            const int64_t next = divisor % rest;
            divisor = rest;
            rest = next;
        }
        if (divisor == 1) return step;
    }
}

// Whether so many edges were sharp that the rest need no look.
static bool is_plainly_a_mask(const inspection *self) {
    const tally *counts = &self->counts;
    return counts->edges >= ENOUGH_EDGES && 32 * (counts->specks + self->found) < counts->edges;
}

static void inspect_plane(inspection *self, int64_t plane, int64_t budget) {
    const int64_t width = raster_length(self->image, 0), height = raster_length(self->image, 1);
    const int64_t across = CEIL_DIV(width, SEGMENT), segments = across * (height - 2);
    const int64_t length = CEIL_DIV(width, across), step = golden_step(segments);
    self->found = 0;
    for (int64_t visited = 0, at = segments / 2;
         visited < segments && visited * length < budget && self->found < MOST_SPECKS &&
         !is_plainly_a_mask(self);
         visited++, at = (at + step) % segments) {
        const int64_t y = 1 + at / across, x = MIN(at % across * length, width - length);
        inspect_segment(self, (plane * height + y) * width + x, (int)length, height - 1 - y);
    }
    tally_shades(self);
}

// ---- The verdict ----

static double share(int64_t part, int64_t whole) { return (double)part / (double)whole; }

// The bounds lie between what was found in photographs, micrographs and drawings on one side, and
// in class maps, instance labels, noise of up to 50 classes and its labels on the other.
static bool is_photograph(const tally *counts) {
    const int64_t specks = counts->specks, shades = counts->shades;
    if (specks < FEWEST_SPECKS) return false;
    const double of_edges = share(specks, counts->edges), between = share(counts->between, specks);
    const double near = share(counts->near, specks), repeated = share(counts->repeated, specks);
    // Labels that are numbered row by row lie both between and near their neighbours'.
    const bool soft_edges =
        of_edges >= 0.05 && shades >= 6 && between >= 0.8 && repeated >= (near < 0.45 ? 0.05 : 0.5);
    const bool coarse_soft_edges =
        of_edges >= 0.2 && shades >= 3 && between >= 0.97 && repeated >= 0.5;
    const bool shading =
        of_edges >= 0.1 && counts->common_shades >= 16 && near >= 0.5 && repeated >= 0.5;
    const bool grain =
        of_edges >= 0.75 && shades >= 64 && repeated >= (of_edges < 0.9 ? 0.25 : 0.05);
    const bool ringing = of_edges >= 0.05 && shades >= 6 && repeated >= 0.5 &&
                         share(MIN(counts->dark, counts->light), specks) >= 0.1 &&
                         share(counts->dark + counts->light, specks) >= 0.6;
    return soft_edges || coarse_soft_edges || shading || grain || ringing;
}

static tally inspect(const raster *image, int64_t budget) {
    const int64_t area = raster_length(image, 0) * raster_length(image, 1);
    const int64_t planes = raster_pixels(image) / area, step = golden_step(planes);
    const int64_t chosen = MIN(planes, MAX(budget / area, LEAST_PLANES));
    inspection self;
    self.image = image;
    self.counts = (tally){0};
    for (int64_t i = 0, plane = planes / 2; i < chosen; i++, plane = (plane + step) % planes)
        inspect_plane(&self, plane, budget / chosen);
    return self.counts;
}

bool looks_like_photograph(const raster *image) {
    const int64_t pixels = raster_pixels(image);
    if (image->type == SKERRY_BOOL || !pixels || raster_length(image, 0) < 3 ||
        raster_length(image, 1) < 3)
        return false;
    const int64_t budget = MIN(MAX(pixels / SAMPLE_SHARE, LEAST_SAMPLE), MOST_SAMPLE);
    tally counts = inspect(image, budget);
    // A few small shapes in a large image leave too few specks in the sample to judge by.
    if (budget < pixels && counts.specks && counts.specks < ENOUGH_SPECKS &&
        share(counts.specks, counts.edges) >= 0.05)
        counts = inspect(image, SAMPLE_SHARE * budget);
    return is_photograph(&counts);
}

// ---- Gradients, which have no specks ----

typedef struct {
    double darkest, lightest;
    double least_step, most_step; // between the shades of successive samples that differ
} slopes;

static void follow_line(const raster *image, int64_t first, int64_t stride, int64_t length,
                        slopes *seen) {
    double before = NAN;
    for (int64_t i = 0; i < length; i += CEIL_DIV(length, SEGMENT)) {
        uint64_t element;
        double value;
        if (!read_elements(image, first + i * stride, 1, &element)) return;
        load_doubles(&value, &element, image->type, 0, 1);
        const double shade = shade_of(image, value), step = fabs(shade - before);
        seen->darkest = fmin(seen->darkest, shade);
        seen->lightest = fmax(seen->lightest, shade);
        if (step > 0) seen->least_step = fmin(seen->least_step, step);
        seen->most_step = fmax(seen->most_step, step);
        before = shade;
    }
}

// Labels that are numbered row by row rise in small steps too, but jump from one row to the next.
bool looks_like_gradient(const raster *image) {
    enum { LINES = 3, FEWEST_STEPS = 24, STEP_SPREAD = 4 };
    const int64_t width = raster_length(image, 0), height = raster_length(image, 1);
    if (width < LINES || height < LINES) return false;
    const int64_t middle_plane = raster_pixels(image) / (width * height) / 2 * width * height;
    slopes seen = {INFINITY, -INFINITY, INFINITY, 0};
    for (int line = 1; line <= LINES; line++) {
        follow_line(image, middle_plane + height * line / (LINES + 1) * width, 1, width, &seen);
        follow_line(image, middle_plane + width * line / (LINES + 1), width, height, &seen);
    }
    return seen.most_step > 0 && seen.most_step <= STEP_SPREAD * seen.least_step &&
           seen.lightest - seen.darkest >= FEWEST_STEPS * seen.most_step;
}
