// Turns a region's sums into its row of the table, as scikit-image defines the columns.
//
// Host code and kernels are built without fused multiply-add, so they round alike.
#pragma once

#include "label/region.h"
#include "skerry.h"

typedef struct {
    skerry_table table;
    double spacing[3]; // along the caller's axes
    int32_t ndim;
} sk_columns;

#define SK_PUT(column, value)                                                                      \
    do {                                                                                           \
        if (table->column) table->column[row] = (value);                                           \
    } while (0)

SK_INLINE double sk_wide_to_double(sk_u128 value) {
    return (double)(uint64_t)(value >> 64) * 0x1p64 + (double)(uint64_t)value;
}

SK_INLINE double sk_signed_to_double(sk_u128 value) {
    return value >> 127 ? -sk_wide_to_double(0 - value) : sk_wide_to_double(value);
}

// The covariance of the coordinates along axes a and b (0 to 2, for z, y, x). Moving the origin to
// near the centroid, exactly, keeps the final subtraction from cancelling.
SK_INLINE double sk_covariance(const sk_region *region, int a, int b) {
    const double pixels = (double)region->pixels;
    const sk_u128 sum_a = sk_sum_value(region->sums[a]), sum_b = sk_sum_value(region->sums[b]);
    const sk_u128 origin_a = (uint64_t)(sk_wide_to_double(sum_a) / pixels);
    const sk_u128 origin_b = (uint64_t)(sk_wide_to_double(sum_b) / pixels);
    const sk_u128 rest_a = sum_a - origin_a * region->pixels,
                  rest_b = sum_b - origin_b * region->pixels;
    const sk_u128 product = sk_sum_value(sk_extras_of(region)->products[a == b ? a : 2 + a + b]) -
                            origin_a * sum_b - origin_b * rest_a;
    return (sk_signed_to_double(product) -
            sk_signed_to_double(rest_a) * sk_signed_to_double(rest_b) / pixels) /
           pixels;
}

// Jacobi's method, which leaves the eigenvalues of a symmetric matrix on its diagonal.
SK_INLINE void sk_diagonalise(double matrix[3][3]) {
    for (int step = 0; step < 24; step++) {
        const int p = step % 3, q = (p + 1) % 3, r = (p + 2) % 3;
        const double off = matrix[p][q];
        if (off == 0) continue;
        const double ratio = (matrix[q][q] - matrix[p][p]) / (2 * off);
        const double tangent = (ratio < 0 ? -1 : 1) / (fabs(ratio) + sqrt(ratio * ratio + 1));
        const double cosine = 1 / sqrt(tangent * tangent + 1), sine = tangent * cosine;
        const double rp = matrix[r][p], rq = matrix[r][q];
        matrix[p][p] -= tangent * off;
        matrix[q][q] += tangent * off;
        matrix[p][q] = matrix[q][p] = 0;
        matrix[r][p] = matrix[p][r] = cosine * rp - sine * rq;
        matrix[r][q] = matrix[q][r] = sine * rp + cosine * rq;
    }
}

// The axes of the ellipse or ellipsoid that has the region's second moments.
SK_INLINE void sk_put_moments(const sk_columns *columns, uint64_t row, const sk_region *region,
                              const sk_stack *stack) {
    const skerry_table *table = &columns->table;
    double spread[3][3] = {{0}};
    for (int i = 0; i < columns->ndim; i++)
        for (int j = 0; j <= i; j++)
            spread[i][j] = spread[j][i] =
                sk_covariance(region, stack->axes[i] - SK_Z, stack->axes[j] - SK_Z) *
                columns->spacing[i] * columns->spacing[j];
    if (columns->ndim == 2) {
        const double difference = spread[0][0] - spread[1][1], mixed = spread[0][1];
        const double diagonal = mixed > 0 ? M_PI / 4 : -M_PI / 4;
        SK_PUT(orientation, difference == 0 ? diagonal : atan2(2 * mixed, difference) / 2);
    }
    sk_diagonalise(spread);
    double major = spread[0][0], minor = major;
    for (int i = 1; i < columns->ndim; i++) {
        major = fmax(major, spread[i][i]);
        minor = fmin(minor, spread[i][i]);
    }
    minor = fmax(minor, 0.0);
    const double scale = 4 * (columns->ndim + 2);
    SK_PUT(axis_major_length, sqrt(scale * major));
    SK_PUT(axis_minor_length, sqrt(scale * minor));
    if (columns->ndim == 2) SK_PUT(eccentricity, major > 0 ? sqrt(1 - minor / major) : 0);
}

SK_INLINE void sk_put_intensity(const skerry_table *table, uint64_t row, const sk_region *region,
                                const sk_settings *settings) {
    const sk_shades *shades = &sk_extras_of(region)->shades;
    const sk_rule *type = &settings->intensity_type;
    const uint32_t size = settings->intensity_size;
    const sk_u128 whole = sk_sum_value(shades->total) - (sk_u128)type->sign * region->pixels;
    const double total = type->infinity ? shades->real_total : sk_signed_to_double(whole);
    const double least = sk_to_double(type, sk_bits_at(type, ~shades->not_least, size), size);
    const double greatest = sk_to_double(type, sk_bits_at(type, shades->greatest, size), size);
    SK_PUT(intensity_mean, total / (double)region->pixels);
    SK_PUT(intensity_min, shades->has_nan ? total : least);
    SK_PUT(intensity_max, shades->has_nan ? total : greatest);
}

SK_INLINE void sk_put_row(const sk_columns *columns, uint64_t row, const sk_region *region,
                          const sk_stack *stack, const sk_settings *settings) {
    const skerry_table *table = &columns->table;
    double area = (double)region->pixels;
    bool touches = stack->all_border;
    for (int i = 0; i < columns->ndim; i++) {
        const int axis = stack->axes[i], at = axis - SK_Z;
        const int64_t length = axis == SK_X   ? stack->width
                               : axis == SK_Y ? stack->height
                                              : stack->depth;
        const int64_t first = (int64_t)~region->not_first[at], end = (int64_t)region->end[at];
        const double mean =
            sk_wide_to_double(sk_sum_value(region->sums[at])) / (double)region->pixels;
        SK_PUT(bbox[i], first);
        SK_PUT(bbox[columns->ndim + i], end);
        SK_PUT(centroid[i], mean * columns->spacing[i]);
        touches |= stack->borders >> axis & 1 && (first == 0 || end == length);
        area *= columns->spacing[i];
    }
    SK_PUT(image, (int64_t)region->image);
    SK_PUT(label, (int64_t)region->label);
    SK_PUT(num_pixels, (int64_t)region->pixels);
    SK_PUT(area, area);
    SK_PUT(touches_border, touches);
    if (table->value)
        sk_store_bits((char *)table->value + row * settings->input_size, settings->input_size,
                      region->value);
    if (settings->intensity_size) sk_put_intensity(table, row, region, settings);
    if (settings->moments) sk_put_moments(columns, row, region, stack);
}
