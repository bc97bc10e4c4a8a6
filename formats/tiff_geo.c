// GeoTIFF's tags, which place an image on a map, and GDAL's, for no-data, scale and offset.
#include "formats/scaling.h"
#include "formats/tiff_shared.h"

#include <stdlib.h>
#include <string.h>

enum {
    TAG_PIXEL_SCALE = 33550,
    TAG_TIE_POINTS = 33922,
    TAG_TRANSFORMATION = 34264,
    TAG_KEYS = 34735,
    TAG_KEY_NUMBERS = 34736,
    TAG_KEY_TEXTS = 34737,
    TAG_GDAL_METADATA = 42112,
    TAG_GDAL_NO_DATA = 42113,
    TAG_RPC = 50844,
};

enum {
    KEY_MODEL = 1024,
    KEY_RASTER_TYPE = 1025,
    KEY_GEOGRAPHIC_SYSTEM = 2048,
    KEY_PROJECTED_SYSTEM = 3072,
    KEY_LINEAR_UNIT = 3076,
};

enum { MODEL_PROJECTED = 1, MODEL_GEOGRAPHIC, PIXEL_IS_POINT = 2, USER_DEFINED = 32767 };

#define FIELD(tag, type)                                                                           \
    { tag, TIFF_VARIABLE, TIFF_VARIABLE, type, FIELD_CUSTOM, true, (type) != TIFF_ASCII, #tag }

static const TIFFFieldInfo fields[] = {
    FIELD(TAG_PIXEL_SCALE, TIFF_DOUBLE),
    FIELD(TAG_TIE_POINTS, TIFF_DOUBLE),
    FIELD(TAG_TRANSFORMATION, TIFF_DOUBLE),
    FIELD(TAG_KEYS, TIFF_SHORT),
    FIELD(TAG_KEY_NUMBERS, TIFF_DOUBLE),
    FIELD(TAG_KEY_TEXTS, TIFF_ASCII),
    FIELD(TAG_GDAL_METADATA, TIFF_ASCII),
    FIELD(TAG_GDAL_NO_DATA, TIFF_ASCII),
    FIELD(TAG_RPC, TIFF_DOUBLE),
};

// How libtiff passes a tag depends on whether its version, or another library, has defined it.
static kept_tag find_tag(TIFF *tiff, uint32_t tag, TIFFDataType type) {
    kept_tag found = {tag};
    const TIFFField *field = TIFFFindField(tiff, tag, TIFF_ANY);
    if (!field || TIFFFieldDataType(field) != type) return found;
    uint16_t short_count = 0;
    if (!TIFFFieldPassCount(field)) {
        if (type == TIFF_ASCII && TIFFGetField(tiff, tag, &found.values))
            found.count = strlen(found.values) + 1;
    } else if (TIFFFieldReadCount(field) == TIFF_VARIABLE2) {
        TIFFGetField(tiff, tag, &found.count, &found.values);
    } else if (TIFFGetField(tiff, tag, &short_count, &found.values)) {
        found.count = short_count;
    }
    if (!found.values) found.count = 0;
    return found;
}

// To free, or NULL.
static char *copy_text(TIFF *tiff, uint32_t tag) {
    const kept_tag found = find_tag(tiff, tag, TIFF_ASCII);
    return found.count ? strndup(found.values, found.count) : NULL;
}

// ---- Values ----

void read_no_data(TIFF *tiff, raster *page) {
    char *text = copy_text(tiff, TAG_GDAL_NO_DATA), *end;
    if (!text) return;
    uint64_t bits;
    page->no_data = strtod(text, &end);
    page->has_no_data = end > text && bits_of_value(page->no_data, page->type, &bits);
    free(text);
}

// The text of an element such as <Item sample="0" role="scale">0.5</Item>.
static double band_item(const char *xml, int sample, const char *role, double otherwise) {
    const char *end = xml + strlen(xml);
    for (const char *item = xml; (item = next_element(item, end, "Item"));) {
        const char *band = attribute(item, "sample"), *text = strchr(item, '>');
        if (text && *band && strtol(band, NULL, 10) == sample &&
            !strncmp(attribute(item, "role"), role, strlen(role)))
            return strtod(text + 1, NULL);
    }
    return otherwise;
}

// ---- The place on the map ----

// The directory has a header and entries of four numbers: key, tag of the value, count and value.
static int key_value(kept_tag keys, int key) {
    const uint16_t *numbers = keys.values;
    for (uint32_t at = 4; at + 4 <= keys.count; at += 4)
        if (numbers[at] == key && !numbers[at + 1]) return numbers[at + 3];
    return 0;
}

// A file may leave the unit to its EPSG code. Of those, only WGS 84's UTM zones and the web's
// Mercator are known here.
static unit_name map_unit(kept_tag keys, int system) {
    const int model = key_value(keys, KEY_MODEL), code = key_value(keys, KEY_LINEAR_UNIT);
    const bool metric_system = system == 3857 || (system > 32600 && system <= 32761);
    if (model == MODEL_GEOGRAPHIC) return (unit_name){"deg"};
    if (code == 9001 || (!code && metric_system)) return (unit_name){"m"};
    if (code == 9002) return (unit_name){"ft"};
    if (code == 9003) return (unit_name){"ftUS"};
    if (code == 9036) return (unit_name){"km"};
    return model == MODEL_PROJECTED ? (unit_name){"map unit"} : (unit_name){""};
}

// Gives the place of raster point (0, 0), which is a pixel's corner or its centre.
static bool read_transformation(TIFF *tiff, geometry *place) {
    const kept_tag matrix = find_tag(tiff, TAG_TRANSFORMATION, TIFF_DOUBLE);
    const kept_tag scale = find_tag(tiff, TAG_PIXEL_SCALE, TIFF_DOUBLE);
    const kept_tag tie = find_tag(tiff, TAG_TIE_POINTS, TIFF_DOUBLE);
    const double *rows = matrix.values, *size = scale.values, *point = tie.values;
    if (scale.count >= 2 && tie.count >= 6) {
        place->steps[AXIS_X][0] = size[0];
        place->steps[AXIS_Y][1] = -size[1];
        place->origin[0] = point[3] - point[0] * size[0];
        place->origin[1] = point[4] + point[1] * size[1];
        return true;
    }
    for (int c = 0; matrix.count == 16 && c < 2; c++, rows += 4) {
        place->steps[AXIS_X][c] = rows[0];
        place->steps[AXIS_Y][c] = rows[1];
        place->origin[c] = rows[3];
    }
    return matrix.count == 16;
}

static void read_place(TIFF *tiff, geometry *place) {
    if (!read_transformation(tiff, place)) return;
    const kept_tag keys = find_tag(tiff, TAG_KEYS, TIFF_SHORT);
    const bool geographic = key_value(keys, KEY_MODEL) == MODEL_GEOGRAPHIC;
    const int system = key_value(keys, geographic ? KEY_GEOGRAPHIC_SYSTEM : KEY_PROJECTED_SYSTEM);
    place->space = SPACE_MAP;
    place->placed = true;
    place->map_system = system == USER_DEFINED ? 0 : system;
    place->unit = map_unit(keys, system);
    for (int axis = 0; axis < 3; axis++) place->spacing[axis] = vector_length(place->steps[axis]);
    for (int c = 0; key_value(keys, KEY_RASTER_TYPE) != PIXEL_IS_POINT && c < 2; c++)
        place->origin[c] += (place->steps[AXIS_X][c] + place->steps[AXIS_Y][c]) / 2;
}

void read_geotiff_meaning(TIFF *tiff, int sample, raster *target) {
    read_place(tiff, &target->geometry);
    target->display.is_lookup_table |= target->geometry.placed || target->has_no_data;
    char *xml = copy_text(tiff, TAG_GDAL_METADATA);
    if (xml && !target->scale.curve)
        target->scale =
            linear_scale(band_item(xml, sample, "scale", 1), band_item(xml, sample, "offset", 0));
    free(xml);
}

// ---- Carrying the tags to an output ----

bool keep_geotiff_tags(TIFF *tiff, kept_metadata *kept) {
    uint16_t samples = 1;
    TIFFGetField(tiff, TIFFTAG_SAMPLESPERPIXEL, &samples);
    for (const TIFFFieldInfo *field = fields; field < fields + COUNT_OF(fields); field++) {
        kept_tag found = find_tag(tiff, field->field_tag, field->field_type);
        // GDAL's metadata goes by the numbers of bands, and an output has only one.
        if (!found.count || found.count > UINT16_MAX || found.tag == TAG_GDAL_NO_DATA ||
            (found.tag == TAG_GDAL_METADATA && samples > 1))
            continue;
        const size_t bytes = (size_t)found.count * TIFFDataWidth(field->field_type);
        if (!grow(&kept->geotiff_tags, kept->geotiff_count, sizeof found)) return false;
        char *copy = allocate(bytes + 1, 1);
        if (!copy) return false;
        copy[bytes] = '\0';
        found.values = memcpy(copy, found.values, bytes);
        kept->geotiff_tags[kept->geotiff_count++] = found;
    }
    return true;
}

void set_geotiff_tags(TIFF *tiff, const picture *content, const raster *source) {
    const kept_metadata *kept = &content->kept;
    if (!kept->geotiff_count && !source->has_no_data) return;
    TIFFMergeFieldInfo(tiff, fields, COUNT_OF(fields)); // libtiff forgets them after each page
    for (size_t i = 0; source == content->rasters && i < kept->geotiff_count; i++) {
        const kept_tag *each = &kept->geotiff_tags[i];
        if (each->tag == TAG_GDAL_METADATA && content->content != HOLDS_VALUES) continue;
        if (each->tag == TAG_GDAL_METADATA || each->tag == TAG_KEY_TEXTS)
            TIFFSetField(tiff, each->tag, each->values);
        else
            TIFFSetField(tiff, each->tag, each->count, each->values);
    }
    char text[32];
    snprintf(text, sizeof text, type_kind(source->type) == 'f' ? "%.17g" : "%.0f", source->no_data);
    if (source->has_no_data) TIFFSetField(tiff, TAG_GDAL_NO_DATA, text);
}
