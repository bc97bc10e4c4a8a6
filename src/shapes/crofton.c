// Crofton's formula: a boundary's size follows from how often lines of all directions cross it.
// Each direction between neighbours stands for those that lie nearer to it than to any other.
#include "shapes/crofton.h"

typedef struct {
    double at[3];
} point;

static double dot(point a, point b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static point mix(point a, double of_a, point b, double of_b) {
    for (int i = 0; i < 3; i++) a.at[i] = a.at[i] * of_a + b.at[i] * of_b;
    return a;
}

static point cross(point a, point b) {
    point product;
    for (int i = 0; i < 3; i++)
        product.at[i] =
            a.at[(i + 1) % 3] * b.at[(i + 2) % 3] - a.at[(i + 2) % 3] * b.at[(i + 1) % 3];
    return product;
}

static point unit(point a) { return mix(a, 1 / sqrt(dot(a, a)), a, 0); }

static point toward(const double spacing[3], int n) {
    const int steps[] = {n / 9 - 1, n / 3 % 3 - 1, n % 3 - 1};
    return (point){{steps[0] * spacing[0], steps[1] * spacing[1], steps[2] * spacing[2]}};
}

enum { MOST_CORNERS = 64 };

// Cuts a convex polygon down to the side that a normal points to.
static int clip(point corners[MOST_CORNERS], int count, point normal) {
    point kept[MOST_CORNERS];
    int total = 0;
    for (int i = 0; i < count && total + 2 <= MOST_CORNERS; i++) {
        const point a = corners[i], b = corners[(i + 1) % count];
        const double at_a = dot(a, normal), at_b = dot(b, normal);
        if (at_a >= 0) kept[total++] = a;
        if (at_a * at_b < 0) kept[total++] = mix(a, at_b / (at_b - at_a), b, at_a / (at_a - at_b));
    }
    for (int i = 0; i < total; i++) corners[i] = kept[i];
    return total;
}

// The solid angle of a neighbour's Voronoi cell on the sphere. As the axes are among the
// directions, it lies within 55 degrees, and so within a square on the tangent plane.
static double solid_angle(const double spacing[3], int neighbour) {
    const point centre = unit(toward(spacing, neighbour)),
                other = fabs(centre.at[0]) < 0.5 ? (point){{1, 0, 0}} : (point){{0, 1, 0}},
                u = unit(cross(centre, other)), v = cross(centre, u);
    point corners[MOST_CORNERS] = {mix(centre, 1, u, 3), mix(centre, 1, v, 3),
                                   mix(centre, 1, u, -3), mix(centre, 1, v, -3)};
    int count = 4;
    for (int n = 0; n < 27; n++)
        if (n != SK_ITSELF && n != neighbour)
            count = clip(corners, count, mix(centre, 1, unit(toward(spacing, n)), -1));
    double angle = 0;
    for (int i = 0; i < count; i++) {
        const point a = unit(corners[i]), b = unit(corners[(i + 1) % count]);
        angle +=
            2 * atan2(dot(centre, cross(a, b)), 1 + dot(centre, a) + dot(centre, b) + dot(a, b));
    }
    return angle;
}

void sk_weigh_crossings(const double spacing[3], int ndim, double weights[SK_DIRECTIONS]) {
    const double pixel = sk_scaled(1, spacing, ndim);
    if (ndim == 2) {
        const double slant = atan2(spacing[0], spacing[1]); // of a diagonal, from the last axis
        weights[1] = slant * spacing[0];
        weights[2] = (M_PI / 2 - slant) * spacing[1];
        weights[3] = M_PI / 4 * pixel / hypot(spacing[0], spacing[1]);
        return;
    }
    for (int direction = 1; direction < SK_DIRECTIONS; direction++) {
        const int n = SK_ITSELF + 9 * (direction >> 2) + 3 * (direction >> 1 & 1) + (direction & 1);
        const point step = toward(spacing, n);
        weights[direction] = 2 / M_PI * solid_angle(spacing, n) * pixel / sqrt(dot(step, step));
    }
}
