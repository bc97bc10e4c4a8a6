// Outlines as GeoJSON, with the table's columns as properties.
#pragma once

#include "outputs/table.h"

// The EPSG code of the map that a raster lies on: 0 if the map has none, or else NO_MAP.
enum { NO_MAP = -1 };
int map_of(const geometry *place);

// A file is its opening, the features of each image, and its ending.
void begin_geojson(FILE *file, int map);
// `outlines` has an object for each row, of image `index` of the raster. `follows` says that the
// file has features already.
bool add_features(FILE *file, const table_part *rows, const skerry_ragged *outlines,
                  const raster *array, int64_t index, bool follows);
bool end_geojson(FILE *file);
