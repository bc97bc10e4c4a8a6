// From the numbers that a file stores to the values that they stand for.
#include "formats/scaling.h"

#include <float.h>
#include <math.h>

value_scale linear_scale(double slope, double offset) {
    if (!isfinite(offset)) offset = 0;
    if (!isfinite(slope) || slope == 0 || (slope == 1 && offset == 0)) return (value_scale){0};
    return (value_scale){CURVE_LINE, {offset, slope}};
}

static double true_value(const value_scale *scale, double x) {
    const double *p = scale->coefficients, a = p[0], b = p[1], c = p[2], d = p[3];
    switch (scale->curve) {
    case CURVE_LINE: return a + b * x;
    case CURVE_POLYNOMIAL: return a + x * (b + x * (c + x * (d + x * p[4])));
    case CURVE_EXPONENTIAL: return a * exp(b * x) + c;
    case CURVE_POWER: return a * pow(x, b);
    case CURVE_LOGARITHM: return a + b * log(x - c);
    case CURVE_RODBARD: return d + (a - d) / (1 + pow(x / c, b));
    case CURVE_INVERSE_RODBARD: return x < a || x >= d ? 0 : c * pow((x - a) / (d - x), 1 / b);
    case CURVE_GAMMA_VARIATE: return x <= a ? 0 : b * pow(x - a, c) * exp((a - x) / d);
    case CURVE_GAUSSIAN: return a + (b - a) * exp(-(x - c) * (x - c) / (2 * d * d));
    case CURVE_OPTICAL_DENSITY: return log10(UINT8_MAX / fmax(a + b * x, 0.5));
    default: return x;
    }
}

bool apply_scale(raster *image, const read_options *options) {
    const value_scale scale = image->scale;
    if (!scale.curve) return true;
    const int64_t count = raster_pixels(image);
    if (!options->claim(options->owner, 0, (double)count * sizeof(double))) return false;
    double *values = allocate(count, sizeof *values);
    if (!values) return false;
    load_doubles(values, image->data, image->type, 0, count);
    for (int64_t i = 0; i < count; i++) values[i] = true_value(&scale, values[i]);
    for (int64_t i = 0; scale.clips_at_zero && i < count; i++) values[i] = fmax(values[i], 0);
    replace_data(image, values, SKERRY_FLOAT64);
    image->scale = (value_scale){0};
    image->was_scaled = true;
    image->ceiling = 0;
    image->no_data = NAN; // the stored number may be some pixel's true value
    image->model = MODEL_GREY;
    return true;
}

typedef struct {
    double least, most;
} value_range;

// Rounds the values if all lie within half a step of whole numbers. Files keep the slope and the
// offset in single precision, which adds an error of its own.
static bool round_if_whole(raster *image, const value_scale *scale, value_range *range) {
    const double offset = fabs(scale->coefficients[0]), slope = fabs(scale->coefficients[1]);
    const bool is_fine = scale->curve == CURVE_LINE && slope < 0.5;
    double *values = image->data;
    const int64_t count = raster_pixels(image);
    for (int64_t i = 0; i < count; i++) {
        if (image->hidden && image->hidden[i]) continue;
        const double value = values[i], whole = rint(value);
        const double slack = is_fine ? slope / 2 + FLT_EPSILON * (offset + fabs(value)) : 0;
        if (fabs(value - whole) > slack) return false;
        if (whole < range->least) range->least = whole;
        if (!(whole <= range->most)) range->most = isnan(whole) ? INFINITY : whole;
    }
    for (int64_t i = 0; is_fine && i < count; i++) values[i] = rint(values[i]) + 0.0; // never -0
    return true;
}

static bool holds(skerry_type type, value_range range) {
    uint64_t bits;
    return type_kind(type) != 'f' && bits_of_value(range.least, type, &bits) &&
           bits_of_value(range.most, type, &bits);
}

bool apply_scale_to_mask(raster *image, const read_options *options, bool narrow) {
    const value_scale scale = image->scale;
    const skerry_type types[] = {image->type, SKERRY_INT16, SKERRY_INT32};
    if (!scale.curve) return true;
    if (!apply_scale(image, options)) return false;
    value_range range = {0};
    if (!round_if_whole(image, &scale, &range) || !narrow || image->has_no_data || image->hidden)
        return true;
    size_t choice = 0;
    while (choice < COUNT_OF(types) && !holds(types[choice], range)) choice++;
    if (choice == COUNT_OF(types)) return true;

    const int64_t count = raster_pixels(image);
    const size_t size = skerry_type_size(types[choice]);
    const double *values = image->data;
    void *to = range.most < 0x1p63 ? allocate(count, size) : NULL;
    if (!to) return range.most >= 0x1p63;
    for (int64_t i = 0; i < count; i++) set_bits_at(to, size, i, (int64_t)values[i]);
    replace_data(image, to, types[choice]);
    return true;
}
