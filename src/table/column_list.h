// The columns of a table, in their order. C, Python, the command and the manual all follow this.
//
//     X(name, type, cells, when, value, meaning)
//
// A column of several cells is named `name-0`, `name-1` and so on. `value` is an expression of the
// sk_row `r` and the cell `i`.
#pragma once

// clang-format off
#define SK_COLUMNS(X)                                                                              \
    X(image, WHOLE, ONE, IN_A_BATCH, r->region->image,                                             \
      "The index, through all leading axes")                                                       \
    X(label, LABEL, ONE, ALWAYS, r->label,                                                         \
      "The component's number")                                                                    \
    X(area, REAL, ONE, ALWAYS, sk_scaled_area(r),                                                  \
      "Its size, scaled by `spacing`")                                                             \
    X(bbox, WHOLE, TWO_AN_AXIS, ALWAYS, i < r->ndim ? sk_first(r, i) : sk_end(r, i - r->ndim),     \
      "The first index along each axis, then one past the last")                                   \
    X(centroid, REAL, ONE_AN_AXIS, ALWAYS, sk_mean_position(r, i),                                 \
      "The mean position, scaled by `spacing`")                                                    \
    X(intensity_mean, REAL, ONE, WITH_INTENSITY, r->intensity.total / (double)r->region->pixels,   \
      "NaN in a component gives NaN")                                                              \
    X(intensity_min, REAL, ONE, WITH_INTENSITY, r->intensity.least,                                \
      "Likewise")                                                                                  \
    X(intensity_max, REAL, ONE, WITH_INTENSITY, r->intensity.greatest,                             \
      "Likewise")                                                                                  \
    X(axis_major_length, REAL, ONE, WITH_MOMENTS, sqrt(4 * (r->ndim + 2) * r->ellipse.major),      \
      "Of the ellipse or ellipsoid with the same second moments")                                  \
    X(axis_minor_length, REAL, ONE, WITH_MOMENTS, sqrt(4 * (r->ndim + 2) * r->ellipse.minor),      \
      "Likewise")                                                                                  \
    X(orientation, REAL, ONE, WITH_MOMENTS_IN_2D, r->ellipse.angle,                                \
      "From axis 0 to the major axis, in radians")                                                 \
    X(eccentricity, REAL, ONE, WITH_MOMENTS_IN_2D,                                                 \
      r->ellipse.major > 0 ? sqrt(1 - r->ellipse.minor / r->ellipse.major) : 0,                    \
      "0 for a circle, and 1 for a line")                                                          \
    X(value, VALUE, ONE, ALWAYS, r->region->value,                                                 \
      "The input's own, at the component's first pixel")                                           \
    X(num_pixels, WHOLE, ONE, ALWAYS, r->region->pixels,                                           \
      "The size in pixels")                                                                        \
    X(touches_border, FLAG, ONE, ALWAYS, sk_reaches_border(r),                                     \
      "A periodic axis has no border")
// clang-format on
