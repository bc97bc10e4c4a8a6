// What a region's second moments say about its shape.
//
// Host code and kernels are built without fused multiply-add, so they round alike.
#pragma once

#include "table/region.h"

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

// The ellipse or ellipsoid that has a region's second moments.
typedef struct {
    double major, minor; // the greatest and the least variance along any direction
    double angle;        // in 2D
} sk_ellipse;

SK_INLINE sk_ellipse sk_fit_ellipse(const sk_region *region, const sk_image_batch *batch,
                                    const double spacing[3], int ndim) {
    double spread[3][3] = {{0}};
    for (int i = 0; i < ndim; i++)
        for (int j = 0; j <= i; j++)
            spread[i][j] = spread[j][i] =
                sk_covariance(region, batch->axes[i] - SK_Z, batch->axes[j] - SK_Z) * spacing[i] *
                spacing[j];
    const double difference = spread[0][0] - spread[1][1], mixed = spread[0][1];
    sk_ellipse fit = {0, 0, mixed > 0 ? M_PI / 4 : -M_PI / 4};
    if (ndim == 2 && difference != 0) fit.angle = atan2(2 * mixed, difference) / 2;
    sk_diagonalise(spread);
    fit.major = fit.minor = spread[0][0];
    for (int i = 1; i < ndim; i++) {
        fit.major = fmax(fit.major, spread[i][i]);
        fit.minor = fmin(fit.minor, spread[i][i]);
    }
    fit.minor = fmax(fit.minor, 0.0);
    return fit;
}
