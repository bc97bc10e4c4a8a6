// The columns of a table, in their order. C, Python, the command and the manual all follow this.
//
//     X(name, type, cells, when, needs, value, meaning)
//
// A column of several cells is named `name-0`, `name-1` and so on. `value` is an expression of the
// sk_row `r` and the cell `i`.
#pragma once

// clang-format off
#define SK_COLUMNS(X)                                                                              \
    X(image, WHOLE, ONE, IN_A_BATCH, SUMS, r->region->image,                                       \
      "The index, through all leading axes")                                                       \
    X(label, LABEL, ONE, ALWAYS, SUMS, r->label,                                                   \
      "The component's number")                                                                    \
    X(area, REAL, ONE, ALWAYS, SUMS, sk_area(r),                                                   \
      "Its size, scaled by `spacing`")                                                             \
    X(bbox, WHOLE, TWO_AN_AXIS, ALWAYS, SUMS,                                                      \
      i < r->ndim ? sk_first(r, i) : sk_end(r, i - r->ndim),                                       \
      "The first index along each axis, then one past the last")                                   \
    X(centroid, REAL, ONE_AN_AXIS, ALWAYS, SUMS, sk_mean_position(r, i),                           \
      "The mean position, scaled by `spacing`")                                                    \
    X(intensity_mean, REAL, ONE, WITH_INTENSITY, INTENSITIES, sk_mean_intensity(r),                \
      "NaN in a component gives NaN")                                                              \
    X(intensity_min, REAL, ONE, WITH_INTENSITY, INTENSITIES, r->intensity.least,                   \
      "Likewise")                                                                                  \
    X(intensity_max, REAL, ONE, WITH_INTENSITY, INTENSITIES, r->intensity.greatest,                \
      "Likewise")                                                                                  \
    X(axis_major_length, REAL, ONE, WITH_MOMENTS, MOMENTS,                                         \
      sqrt(4 * (r->ndim + 2) * r->ellipse.major),                                                  \
      "Of the ellipse or ellipsoid with the same second moments")                                  \
    X(axis_minor_length, REAL, ONE, WITH_MOMENTS, MOMENTS,                                         \
      sqrt(4 * (r->ndim + 2) * r->ellipse.minor),                                                  \
      "Likewise")                                                                                  \
    X(orientation, REAL, ONE, WITH_MOMENTS_IN_2D, MOMENTS, r->ellipse.angle,                       \
      "From axis 0 to the major axis, in radians")                                                 \
    X(eccentricity, REAL, ONE, WITH_MOMENTS_IN_2D, MOMENTS,                                        \
      r->ellipse.major > 0 ? sqrt(1 - r->ellipse.minor / r->ellipse.major) : 0,                    \
      "0 for a circle, and 1 for a line")                                                          \
    X(value, VALUE, ONE, ALWAYS, SUMS, r->region->value,                                           \
      "The input's own, at the component's first pixel")                                           \
    X(num_pixels, WHOLE, ONE, ALWAYS, SUMS, r->region->pixels,                                     \
      "The size in pixels")                                                                        \
    X(touches_border, FLAG, ONE, ALWAYS, SUMS, sk_reaches_border(r),                               \
      "A periodic axis has no border")                                                             \
    X(extent, REAL, ONE, ASKED, SUMS, sk_extent(r),                                                \
      "The share of its box that it fills")                                                        \
    X(equivalent_diameter_area, REAL, ONE, ASKED, SUMS, sk_equivalent_diameter(r),                 \
      "Of the disc or ball of its size")                                                           \
    X(euler_number, WHOLE, ONE, ASKED, EULER, r->shape->euler_number,                              \
      "1 less its holes; in 3D, 1 less its tunnels plus its cavities")                             \
    X(perimeter, REAL, ONE, ASKED_IN_2D, STEPS, r->shape->perimeter,                               \
      "Through the centres of its border pixels. It needs square pixels.")                         \
    X(perimeter_crofton, REAL, ONE, ASKED_IN_2D, CROSSINGS, r->shape->boundary,                    \
      "Crofton's estimate from 4 directions")                                                      \
    X(circularity, REAL, ONE, ASKED_IN_2D, CROSSINGS,                                              \
      4 * M_PI * sk_area(r) / (r->shape->boundary * r->shape->boundary),                           \
      "4 pi `area` / `perimeter_crofton`^2")                                                       \
    X(area_convex, REAL, ONE, ASKED_IN_2D, HULL,                                                   \
      sk_scaled(r->shape->convex_pixels, r->spacing, r->ndim),                                     \
      "Of the pixels in its convex hull")                                                          \
    X(solidity, REAL, ONE, ASKED_IN_2D, HULL,                                                      \
      (double)r->region->pixels / (double)r->shape->convex_pixels,                                 \
      "`area` / `area_convex`")                                                                    \
    X(feret_diameter_max, REAL, ONE, ASKED_IN_2D, DIAMETER, r->shape->greatest_width,              \
      "The greatest width of those pixels, between the middles of their sides")                    \
    X(feret_diameter_min, REAL, ONE, ASKED_IN_2D, CALIPERS, r->shape->least_width,                 \
      "The least width of the hull of its pixels' corners")                                        \
    X(rotated_box, REAL, FIVE, ASKED_IN_2D, CALIPERS, r->shape->box[i],                            \
      "The least box around those corners: centre, long side, short side, angle")                  \
    X(surface_area, REAL, ONE, ASKED_IN_3D, CROSSINGS, r->shape->boundary,                         \
      "Crofton's estimate from 13 directions")                                                     \
    X(sphericity, REAL, ONE, ASKED_IN_3D, CROSSINGS,                                               \
      cbrt(36 * M_PI * sk_area(r) * sk_area(r)) / r->shape->boundary,                              \
      "The surface of the ball of its size, over `surface_area`")                                  \
    X(intensity_sum, REAL, ONE, ASKED_WITH_INTENSITY, INTENSITIES, r->intensity.total,             \
      "Not scaled by `spacing`")                                                                   \
    X(intensity_std, REAL, ONE, ASKED_WITH_INTENSITY, SPREAD, r->shape->deviation,                 \
      "Of the population, as `np.std` gives")                                                      \
    X(intensity_median, REAL, ONE, ASKED_WITH_INTENSITY, MEDIAN, r->shape->median,                 \
      "For an even count, the mean of the middle two")                                             \
    X(centroid_weighted, REAL, ONE_AN_AXIS, ASKED_WITH_INTENSITY, SPREAD, r->shape->centre[i],     \
      "The mean position, weighted by intensity")
// clang-format on
