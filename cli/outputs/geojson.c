// Outlines as GeoJSON, with the table's columns as properties.
#include "outputs/geojson.h"

#include "formats/files.h"
#include "outputs/decimal.h"
#include "outputs/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// The buffer is emptied between points and between features, once it has FULL bytes. What comes
// between those takes less than as much again, even with every byte of its texts escaped.
enum { FULL = 64 << 10 };

typedef struct {
    char *text;
    size_t size;
} piece;

typedef struct {
    FILE *file;
    const table_part *rows;
    const skerry_ragged *outlines;
    const geometry *map; // NULL for pixels
    double corner[2];    // of the first pixel
    bool mirrors;        // so that rings must be reversed to keep their sense
    phrase plane;
    char *path, *unit;
    int column_count;
    int bits[MOST_COLUMNS];
    piece keys[MOST_COLUMNS];
    char buffer[2 * FULL];
} feature_writer;

int map_of(const geometry *place) {
    return place->placed && place->space == SPACE_MAP ? place->map_system : NO_MAP;
}

// RFC 7946 knows only WGS 84's longitude and latitude. GDAL still reads the `crs` of the format of
// 2008, for any other system.
void begin_geojson(FILE *file, int map) {
    enum { WGS_84 = 4326 };
    fputs("{\"type\":\"FeatureCollection\",", file);
    if (map > 0 && map != WGS_84)
        fprintf(
            file,
            "\"crs\":{\"type\":\"name\",\"properties\":{\"name\":\"urn:ogc:def:crs:EPSG::%d\"}},",
            map);
    fputs("\"features\":[", file);
}

bool end_geojson(FILE *file) {
    fputs("\n]", file);
    return end_marked_json(file);
}

static bool place_on_map(feature_writer *self, const geometry *place) {
    if (map_of(place) == NO_MAP) return true;
    const double *right = place->steps[AXIS_X], *down = place->steps[AXIS_Y];
    const double area = right[0] * down[1] - right[1] * down[0];
    for (int c = 0; c < 2; c++) self->corner[c] = place->origin[c] - (right[c] + down[c]) / 2;
    self->map = place;
    self->mirrors = area < 0;
    // No side has over 2^30 pixels, so no point can then be infinite.
    const double reach = fabs(self->corner[0]) + fabs(self->corner[1]) +
                         0x1p31 * (vector_length(right) + vector_length(down));
    return (isnormal(area) && isfinite(reach)) ||
           FAIL("its GeoTIFF tags give the pixels no area, or no finite place on the map");
}

// Without this member of a geometry, QuPath puts the object on the first slice and frame.
static phrase plane_member(const raster *array, int64_t index) {
    int64_t z = 0, t = 0;
    for (int axis = array->ndim - 3; axis >= 0; index /= array->shape[axis--]) {
        if (array->axes[axis] == 'Z') z = index % array->shape[axis];
        if (array->axes[axis] == 'T') t = index % array->shape[axis];
    }
    if (!z && !t) return (phrase){""};
    return format_phrase(",\"plane\":{\"c\":-1,\"z\":%" PRId64 ",\"t\":%" PRId64 "}", z, t);
}

static bool quote_texts(feature_writer *self) {
    const table_part *rows = self->rows;
    self->path = quote_json(rows->path);
    self->unit = rows->unit ? quote_json(rows->unit) : NULL;
    if (!self->path || (rows->unit && !self->unit)) return false;
    for (int bit = 0; bit < MOST_COLUMNS; bit++) {
        if (!(rows->columns >> bit & 1)) continue;
        char *key = quote_json(column_name(bit));
        if (!key) return false;
        self->bits[self->column_count] = bit;
        self->keys[self->column_count++] = (piece){key, strlen(key)};
    }
    return true;
}

// A failed write shows in the stream's error flag.
static char *drain(feature_writer *self, const char *end) {
    fwrite_unlocked(self->buffer, 1, end - self->buffer, self->file);
    return self->buffer;
}

static char *put_coordinate(char *to, const feature_writer *self, const int32_t point[2], int c) {
    if (!self->map) return put_unsigned(to, point[c]);
    return put_real(to, self->corner[c] + point[0] * self->map->steps[AXIS_X][c] +
                            point[1] * self->map->steps[AXIS_Y][c]);
}

// Writes one of a level's lists, with all that is nested in it.
static char *put_list(char *to, feature_writer *self, int level, int64_t index) {
    const int64_t *offsets = self->outlines->levels[level];
    const int64_t first = offsets[index], last = offsets[index + 1] - 1;
    const int32_t(*points)[2] = self->outlines->levels[SKERRY_POINTS];
    *to++ = '[';
    for (int64_t i = first; i <= last; i++) {
        if (i > first) *to++ = ',';
        if (level > SKERRY_RINGS) {
            to = put_list(to, self, level - 1, i);
            continue;
        }
        const int32_t *point = points[self->mirrors ? first + last - i : i];
        for (int c = 0; c < 2; c++) {
            *to++ = c ? ',' : '[';
            to = put_coordinate(to, self, point, c);
        }
        *to++ = ']';
        if (to >= self->buffer + FULL) to = drain(self, to);
    }
    *to++ = ']';
    return to;
}

static char *put_feature(char *to, feature_writer *self, int64_t object) {
    to = stpcpy(to,
                "\n{\"type\":\"Feature\",\"geometry\":{\"type\":\"MultiPolygon\",\"coordinates\":");
    to = put_list(to, self, SKERRY_OBJECTS, object);
    to = stpcpy(to, self->plane.text);
    to = stpcpy(stpcpy(to, "},\"properties\":{\"file\":"), self->path);
    for (int i = 0; i < self->column_count; i++) {
        *to++ = ',';
        to = mempcpy(to, self->keys[i].text, self->keys[i].size);
        *to++ = ':';
        to = put_json_cell(to, self->rows, self->unit, self->bits[i],
                           self->rows->first_row + object);
    }
    return stpcpy(to, "}}");
}

bool add_features(FILE *file, const table_part *rows, const skerry_ragged *outlines,
                  const raster *array, int64_t index, bool follows) {
    feature_writer *self = allocate(1, sizeof *self);
    if (!self) return false;
    memset(self, 0, offsetof(feature_writer, buffer));
    self->file = file;
    self->rows = rows;
    self->outlines = outlines;
    self->plane = plane_member(array, index);
    const bool ready = place_on_map(self, &array->geometry) && quote_texts(self);
    char *to = self->buffer;
    for (int64_t object = 0; ready && object < rows->rows && !ferror_unlocked(file); object++) {
        if (object || follows) *to++ = ',';
        to = put_feature(to, self, object);
        if (to >= self->buffer + FULL) to = drain(self, to);
    }
    drain(self, to);
    const bool done = ready && (!ferror(file) || write_failed());
    for (int i = 0; i < self->column_count; i++) free(self->keys[i].text);
    free(self->path);
    free(self->unit);
    free(self);
    return done;
}
