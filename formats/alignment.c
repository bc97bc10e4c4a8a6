// Bringing two files of one subject onto the same grid.
#include "formats/alignment.h"

#include <math.h>
#include <string.h>

// Headers round their numbers, and tools convert between matrices and quaternions.
#define PLACE_TOLERANCE 0.05 // of a pixel
#define SIZE_TOLERANCE 1e-3  // of the size

// For each of the grid's last three axes: the other raster's axis, and whether it runs backwards.
typedef struct {
    int axis[3];
    bool flipped[3];
} axis_map;

static const axis_map identity = {{AXIS_Z, AXIS_Y, AXIS_X}};

enum { AXIS_MAPS = 6 * 8 };

// The identity comes first.
static axis_map nth_map(int n) {
    static const int orders[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                     {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    const int *order = orders[n / 8];
    return (axis_map){{order[0], order[1], order[2]}, {n & 4, n & 2, n & 1}};
}

static bool is_identity(const axis_map *map) {
    bool same = true;
    for (int axis = 0; axis < 3; axis++) same &= map->axis[axis] == axis && !map->flipped[axis];
    return same;
}

static int64_t axis_length(const raster *array, int axis) { return raster_length(array, 2 - axis); }

static bool lengths_fit(const raster *other, const raster *grid, const axis_map *map) {
    bool fit = true;
    for (int axis = 0; axis < 3; axis++)
        fit &= axis_length(other, map->axis[axis]) == axis_length(grid, axis);
    return fit;
}

// Axes of length 1 do not count, because formats differ in which they keep.
static bool same_shape(const raster *a, const raster *b) {
    for (int i = 0, k = 0;; i++, k++) {
        while (i < a->ndim && a->shape[i] == 1) i++;
        while (k < b->ndim && b->shape[k] == 1) k++;
        if (i == a->ndim || k == b->ndim) return i == a->ndim && k == b->ndim;
        if (a->shape[i] != b->shape[k]) return false;
    }
}

static bool rearrange(raster *other, const axis_map *map, const read_options *options) {
    if (is_identity(map)) return true;
    const size_t size = skerry_type_size(other->type);
    const int64_t pixels = raster_pixels(other), width = axis_length(other, AXIS_X);
    const int64_t strides[] = {axis_length(other, AXIS_Y) * width, width, 1};
    int64_t lengths[3], steps[3], first = 0;
    for (int axis = 0; axis < 3; axis++) {
        lengths[axis] = axis_length(other, map->axis[axis]);
        steps[axis] = strides[map->axis[axis]] * (map->flipped[axis] ? -1 : 1);
        if (map->flipped[axis]) first -= (lengths[axis] - 1) * steps[axis];
    }
    if (!options->claim(options->owner, 0, (double)raster_bytes(other))) return false;
    void *to = allocate(pixels, size);
    if (!to) return false;
    for (int64_t done = 0; done < pixels;) {
        const int64_t start = done + first;
        for (int64_t z = 0; z < lengths[0]; z++)
            for (int64_t y = 0; y < lengths[1]; y++)
                for (int64_t x = 0, row = start + z * steps[0] + y * steps[1]; x < lengths[2]; x++)
                    set_bits_at(to, size, done++, bits_at(other->data, size, row + x * steps[2]));
    }
    replace_data(other, to, other->type);
    if (other->ndim < 3) other->ndim = 3;
    memcpy(other->shape + other->ndim - 3, lengths, sizeof lengths);
    return true;
}

// ---- Files that say where they lie ----

static double world_coordinate(const geometry *place, const double index[3], int coordinate) {
    double sum = place->origin[coordinate];
    for (int axis = 0; axis < 3; axis++) sum += index[axis] * place->steps[axis][coordinate];
    return sum;
}

// If the corners coincide, all pixels between them do.
static bool corners_coincide(const raster *other, const raster *grid, const axis_map *map) {
    const geometry *here = &grid->geometry, *there = &other->geometry;
    const bool both_named = *here->unit.text && *there->unit.text;
    const double related = both_named ? convert_unit(1, there->unit.text, here->unit.text) : 0;
    const double factor = related > 0 ? related : 1;
    double finest = INFINITY;
    for (int axis = 0; axis < 3; axis++)
        if (vector_length(here->steps[axis]) > 0)
            finest = fmin(finest, vector_length(here->steps[axis]));
    for (int corner = 0; corner < 8; corner++) {
        double index[3], other_index[3], gap[3];
        for (int axis = 0; axis < 3; axis++) {
            const double last = (double)axis_length(grid, axis) - 1;
            index[axis] = corner >> axis & 1 ? last : 0;
            other_index[map->axis[axis]] = map->flipped[axis] ? last - index[axis] : index[axis];
        }
        for (int c = 0; c < 3; c++)
            gap[c] =
                world_coordinate(here, index, c) - world_coordinate(there, other_index, c) * factor;
        if (vector_length(gap) > PLACE_TOLERANCE * finest) return false;
    }
    return true;
}

static bool map_by_place(const raster *other, const raster *grid, axis_map *map) {
    const geometry *here = &grid->geometry, *there = &other->geometry;
    if (here->space != there->space ||
        (here->map_system && there->map_system && here->map_system != there->map_system))
        return FAIL("is in another coordinate system; reproject it onto this file's grid");
    bool any_fit = false;
    for (int n = 0; n < AXIS_MAPS; n++) {
        *map = nth_map(n);
        if (!lengths_fit(other, grid, map)) continue;
        if (corners_coincide(other, grid, map)) return true;
        any_fit = true;
    }
    return any_fit ? FAIL("has another geometry: its pixels differ in size, direction or position; "
                          "resample it onto this file's grid")
                   : FAIL("has another shape");
}

// ---- Files that say how to turn them for display ----

// Gives the stored axis that runs down the screen, and the one that runs across it.
static axis_map display_axes(int orientation) {
    const bool turned = orientation >= 5;
    const bool up = orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
    const bool left = orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
    return (axis_map){{AXIS_Z, turned ? AXIS_X : AXIS_Y, turned ? AXIS_Y : AXIS_X},
                      {false, up, left}};
}

// Programs differ in whether they turn a photograph on reading, and masks seldom have a tag. So the
// pixels as stored serve where only they fit.
static axis_map map_by_orientation(picture *notes, const raster *other, const raster *grid) {
    const int here = grid->geometry.orientation, there = other->geometry.orientation;
    const axis_map grid_shown = display_axes(here), other_shown = display_axes(there);
    axis_map map;
    for (int axis = 0; axis < 3; axis++) {
        map.axis[grid_shown.axis[axis]] = other_shown.axis[axis];
        map.flipped[grid_shown.axis[axis]] = grid_shown.flipped[axis] != other_shown.flipped[axis];
    }
    const bool both_are_shown = here && there;
    if (is_identity(&map) || !lengths_fit(other, grid, &map) ||
        (!both_are_shown && lengths_fit(other, grid, &identity)))
        return identity;
    add_note(notes, NOTE_TURNED,
             "the two files differ in their orientation tags, and are matched as a viewer shows "
             "them");
    return map;
}

static bool same_spacing(const raster *other, const raster *grid, const axis_map *map) {
    const geometry *here = &grid->geometry, *there = &other->geometry;
    if (!is_calibrated(here, 2) || !is_calibrated(there, 2)) return true;
    for (int axis = 0; axis < 3; axis++) {
        const double size = here->spacing[axis], stated = there->spacing[map->axis[axis]];
        const double converted = convert_unit(stated, there->unit.text, here->unit.text);
        const bool is_spatial = axis != AXIS_Z || grid->image_axes == 3;
        if (is_spatial && axis_length(grid, axis) > 1 && size > 0 && stated > 0 &&
            fabs(converted - size) > SIZE_TOLERANCE * size)
            return FAIL("has another geometry: its pixels are %g %s along %c, not %g %s; "
                        "--spacing overrides both",
                        stated, there->unit.text, "zyx"[axis], size, here -> unit.text);
    }
    return true;
}

static bool align_raster(picture *notes, raster *other, const raster *grid,
                         const read_options *options, bool check_spacing) {
    const bool placed = grid->geometry.placed && other->geometry.placed;
    axis_map map = placed ? identity : map_by_orientation(notes, other, grid);
    return (!placed || map_by_place(other, grid, &map)) && rearrange(other, &map, options) &&
           (same_shape(other, grid) || FAIL("has another shape")) &&
           (placed || !check_spacing || same_spacing(other, grid, &map));
}

bool align_picture(picture *other, const picture *grid, const read_options *options,
                   bool check_spacing) {
    bool done = other->count == grid->count || FAIL("has another shape");
    for (size_t i = 0; done && i < other->count; i++)
        done = align_raster(other, &other->rasters[i], &grid->rasters[i], options, check_spacing);
    return done;
}
