// What the user asked of an image command.
#pragma once

#include "formats/formats.h"
#include "options/command.h"
#include "options/sizes.h"

enum { MOST_INTENSITIES = 8 };

typedef struct {
    bool given;
    uint8_t rgb[3];
} colour_choice;

typedef struct {
    const char *typed; // NULL for none
    double amount;
    unit_name unit; // of length
    int axes;
} physical_size;

typedef enum { OUTLINES_GEOJSON, OUTLINES_COCO } outline_format;

typedef struct {
    const struct image_operation *operation;
    picture_content writes; // HOLDS_VALUES for an image like the input, or a mask of it
    char **arguments;       // files and folders
    int argument_count, intensity_count;
    const char *file_list;
    const char *output, *preview, *overlay, *outlines, *stats, *contacts;
    outline_format outline_format;
    physical_size least_size; // in place of `labelling.min_size`
    const char *columns;
    const char *intensities[MOST_INTENSITIES];
    char intensity_names[MOST_INTENSITIES * sizeof(phrase)];
    bool output_precedes_input;
    file_format format;      // FORMAT_UNKNOWN unless --format names one
    skerry_type output_type; // 0 unless --label-type or --distance-type names one
    bool overwrite, json, quiet, otsu, moments, instances, joint;
    bool columns_need_whole_image;
    bool names_intensities;        // so that they are channels
    bool binary, by_value, slices; // as typed; `labelling` and `reading` hold their effect
    double spacing[3];
    int spacing_count;
    // What depends on the spacing, to finish "it is calibrated, and ... in mm". NULL for nothing.
    const char *spacing_use;
    bool squared, is_signed, border;
    skerry_scalar growth; // negative to shrink
    struct {
        skerry_scalar iou;
        bool is_on; // `intensities` names the predictions, which are read as labels
        bool instances;
    } comparing;
    channel_choice intensity_channel;
    colour_choice background_colour; // in place of `labelling.background`
    bool on_gpu;
    uint64_t memory;      // 0 unless --memory gives it
    double budget;        // bytes for images; set when the work starts
    read_options reading; // without its claim
    skerry_label_options labelling;
} settings;

// The CSV files that a run may write.
typedef enum { COMPONENT_TABLE, CONTACT_TABLE, TABLE_KINDS } table_kind;

// NULL if it was not asked for.
const char *table_path(const settings *asked, table_kind kind);

// --outlines, if it names the one file of all inputs; otherwise NULL.
const char *coco_path(const settings *asked);

bool writes_files(const settings *asked);
bool shows_columns(const settings *asked);    // of the components: in a table, or as properties
bool names_standard_output(const char *path); // false for NULL
bool table_is_on_standard_output(const settings *asked);
bool has_threshold(const settings *asked);
bool has_filter(const settings *asked);      // that drops components
bool chooses_by_rows(const settings *asked); // so that the library measures before it drops
int thread_count(const settings *asked);

// Whether touching pixels connect only when they are equal.
bool is_by_value(const settings *asked);

// Names the options of `skerry label` that were given and rule out slabs, if any.
phrase whole_image_options(const settings *asked);
bool needs_whole_image(const settings *asked);

// 0 when the scalar is unset.
double scalar_value(skerry_scalar scalar);
