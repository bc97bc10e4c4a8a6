// Turns a region's sums into its row of the table, as scikit-image defines the columns.
#pragma once

#include "table/column_list.h"
#include "table/moments.h"

// What a call asks of its table.
typedef struct {
    sk_summing summing;
    double spacing[3]; // along the caller's axes
    int32_t ndim;
    sk_rule value_rule;
    skerry_type value_type;
    uint32_t value_size;
    bool by_value;      // otherwise all components count as having one value
    bool unconnected;   // one row for each value
    uint64_t least_row; // the size limit of such a table
    // A bit for each column: those of the table, and those that have slots in a record.
    uint64_t listed, slotted;
    const char *channel_names; // NULL, or one for each channel, with commas between them
} sk_measuring;

// The words of the list's `type`, `cells`, `when` and `needs`.
typedef enum { SK_WHOLE, SK_REAL, SK_FLAG, SK_LABEL, SK_VALUE } sk_column_type;
enum { SK_ONE = 1, SK_ONE_AN_AXIS = 3, SK_FIVE = 5, SK_TWO_AN_AXIS = 6 }; // the most cells
typedef enum {
    SK_ALWAYS,
    SK_IN_A_BATCH,
    SK_WITH_INTENSITY,
    SK_WITH_MOMENTS,
    SK_WITH_MOMENTS_IN_2D,
    SK_ASKED,
    SK_ASKED_IN_2D,
    SK_ASKED_IN_3D,
    SK_ASKED_WITH_INTENSITY
} sk_column_condition;
enum {
    SK_NEEDS_SUMS = 0,
    SK_NEEDS_INTENSITIES = 1 << 0,
    SK_NEEDS_MOMENTS = 1 << 1,
    // The rest take passes over the labels: see shapes.
    SK_NEEDS_EULER = 1 << 2,
    SK_NEEDS_STEPS = 1 << 3,
    SK_NEEDS_CROSSINGS = 1 << 4,
    SK_NEEDS_HULL = 1 << 5,
    SK_NEEDS_DIAMETER = 1 << 6,
    SK_NEEDS_CALIPERS = 1 << 7,
    SK_NEEDS_SPREAD = 1 << 8,
    SK_NEEDS_MEDIAN = 1 << 9,
    SK_NEEDS_CHANNEL = SK_NEEDS_INTENSITIES | SK_NEEDS_SPREAD | SK_NEEDS_MEDIAN
};
#define SK_IS_SUMMED(needs) (SK_NEEDS_##needs < SK_NEEDS_EULER)

SK_INLINE int sk_cell_count(int cells, int ndim) { return cells % 3 ? cells : cells / 3 * ndim; }

#define SK_COLUMN_NUMBER(name, ...) SK_COLUMN_##name,
enum { SK_COLUMNS(SK_COLUMN_NUMBER) SK_COLUMN_COUNT };

// Only the columns that follow from a region's sums have cells here.
#define SK_FIRST_CELL(name, type, cells, when, needs, ...)                                         \
    SK_CELL_##name, SK_LAST_CELL_##name = SK_CELL_##name + SK_IS_SUMMED(needs) * SK_##cells - 1,
enum { SK_COLUMNS(SK_FIRST_CELL) SK_CELLS };

// The arrays to fill, of which any may be NULL.
typedef struct {
    void *cells[SK_CELLS];
} sk_columns;

// What passes over the labels find, in the caller's axes and units.
typedef struct {
    int64_t euler_number;
    double perimeter, boundary; // the second is Crofton's length or area
    uint64_t convex_pixels;
    double greatest_width, least_width, box[5];
    double deviation, median, centre[3];
} sk_shape;

// What the columns are worked out from.
typedef struct {
    const sk_region *region;
    const sk_image_batch *batch;
    const double *spacing;
    int ndim;
    uint64_t label;
    struct {
        double total, least, greatest;
    } intensity;
    sk_ellipse ellipse;
    const sk_shape *shape;
} sk_row;

SK_INLINE sk_row sk_begin_row(const sk_measuring *measuring, const sk_region *region,
                              const sk_image_batch *batch) {
    const sk_row r = {region, batch,     measuring->spacing, measuring->ndim,
                      0,      {0, 0, 0}, {0, 0, 0},          NULL};
    return r;
}

// These take one of the caller's axes.
SK_INLINE int64_t sk_first(const sk_row *r, int axis) {
    return sk_first_along(r->region, r->batch->axes[axis]);
}

SK_INLINE int64_t sk_end(const sk_row *r, int axis) {
    return (int64_t)r->region->end[r->batch->axes[axis] - SK_Z];
}

SK_INLINE double sk_mean_position(const sk_row *r, int axis) {
    const sk_sum sum = r->region->sums[r->batch->axes[axis] - SK_Z];
    return sk_wide_to_double(sk_sum_value(sum)) / (double)r->region->pixels * r->spacing[axis];
}

SK_INLINE double sk_scaled(uint64_t pixels, const double *spacing, int ndim) {
    double area = (double)pixels;
    for (int axis = 0; axis < ndim; axis++) area *= spacing[axis];
    return area;
}

SK_INLINE double sk_area(const sk_row *r) {
    return sk_scaled(r->region->pixels, r->spacing, r->ndim);
}

SK_INLINE double sk_extent(const sk_row *r) {
    int64_t box = 1;
    for (int axis = 0; axis < r->ndim; axis++) box *= sk_end(r, axis) - sk_first(r, axis);
    return (double)r->region->pixels / (double)box;
}

SK_INLINE double sk_equivalent_diameter(const sk_row *r) {
    const double area = sk_area(r);
    return r->ndim == 3 ? cbrt(6 * area / M_PI) : r->ndim == 2 ? sqrt(4 * area / M_PI) : area;
}

SK_INLINE double sk_mean_intensity(const sk_row *r) {
    return r->intensity.total / (double)r->region->pixels;
}

SK_INLINE bool sk_reaches_border(const sk_row *r) {
    bool reaches = r->batch->all_border;
    for (int axis = 0; axis < r->ndim; axis++) {
        const int own = r->batch->axes[axis];
        reaches |= r->batch->borders >> own & 1 &&
                   (sk_first(r, axis) == 0 || sk_end(r, axis) == sk_axis_length(r->batch, own));
    }
    return reaches;
}

SK_INLINE void sk_finish_intensities(sk_row *r, const sk_rule *type, uint32_t size) {
    const sk_intensity_sums *sums = &sk_extras_of(r->region)->intensities;
    const sk_u128 whole = sk_sum_value(sums->total) - (sk_u128)type->sign * r->region->pixels;
    const double total = r->intensity.total =
        type->infinity ? sums->real_total : sk_signed_to_double(whole);
    r->intensity.least =
        sums->has_nan ? total : sk_to_double(type, sk_bits_at(type, ~sums->not_least, size), size);
    r->intensity.greatest =
        sums->has_nan ? total : sk_to_double(type, sk_bits_at(type, sums->greatest, size), size);
}

// The label of a row that stands for a value, and that has this number in its image.
SK_INLINE uint64_t sk_label_of_value(const sk_measuring *measuring, uint64_t value,
                                     uint64_t number) {
    const sk_rule *type = &measuring->value_rule;
    return measuring->by_value && !type->infinity ? (value ^ type->sign) - type->sign : number;
}

#define SK_STORE_WHOLE(array, value) ((int64_t *)(array))[index] = (int64_t)(value)
#define SK_STORE_LABEL SK_STORE_WHOLE
#define SK_STORE_REAL(array, value) ((double *)(array))[index] = (value)
#define SK_STORE_FLAG(array, value) ((bool *)(array))[index] = (value)
#define SK_STORE_VALUE(array, value)                                                               \
    sk_store_bits((char *)(array) + index * measuring->value_size, measuring->value_size, value)

#define SK_PUT_COLUMN(name, type, cell_count, when, needs, value, meaning)                         \
    for (int i = 0; SK_IS_SUMMED(needs) && i < sk_cell_count(SK_##cell_count, r->ndim); i++)       \
        if (columns->cells[SK_CELL_##name + i])                                                    \
            SK_STORE_##type(columns->cells[SK_CELL_##name + i], value);

SK_INLINE void sk_put_row(const sk_columns *columns, uint64_t index, const sk_measuring *measuring,
                          const sk_region *region, uint64_t label, const sk_image_batch *batch) {
    const sk_summing *summing = &measuring->summing;
    sk_row facts = sk_begin_row(measuring, region, batch), *r = &facts;
    r->label = label;
    if (summing->intensity_size)
        sk_finish_intensities(r, &summing->intensity_type, summing->intensity_size);
    if (summing->moments) r->ellipse = sk_fit_ellipse(region, batch, r->spacing, r->ndim);
    SK_COLUMNS(SK_PUT_COLUMN)
}
