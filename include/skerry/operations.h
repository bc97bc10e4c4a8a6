/* Any operation on images, by name. This is for bindings, which then need no code for each
 * operation. It does the same as skerry_label and its like. */
#ifndef SKERRY_OPERATIONS_H
#define SKERRY_OPERATIONS_H

#include "ragged.h"
#include "table.h"

enum { SKERRY_MAX_OPERANDS = 4 };

/* What one operand is for. Every operand has the shape of the first, which is the image. */
typedef struct {
    const char *name; /* NULL if the operation has no such operand */
    bool written, optional;
    bool per_axis;     /* it has one more, first axis, with an entry for each axis of an image */
    bool has_channels; /* it may have one more, last axis */
} skerry_role;

/* The levels of a ragged result. */
typedef struct {
    const char *names[SKERRY_MAX_LEVELS]; /* NULL past the last */
    skerry_type type;                     /* an item is `width` elements of it */
    int32_t width;
    bool on_host; /* wherever the images are */
} skerry_nesting;

typedef struct {
    const char *name;
    skerry_role roles[SKERRY_MAX_OPERANDS]; /* the image, the main output, and then any others */
    bool has_counts, has_table;
    const skerry_nesting *nesting; /* NULL without a ragged result */
} skerry_operation;

/* "label", "measure" and the others, by an index from 0. Past the last it gives NULL. */
SKERRY_API const skerry_operation *skerry_operation_at(size_t index);

/* Room for the options of any operation. It starts zeroed, and then holds that operation's struct,
 * such as skerry_label_options. */
typedef union {
    skerry_execution execution;
    uint64_t words[80];
} skerry_any_options;

/* An option's value, as a dynamic language has it. */
typedef struct {
    enum {
        SKERRY_SETTING_FLAG = 1, /* `number` is the integer 0 or 1 */
        SKERRY_SETTING_NUMBER,
        SKERRY_SETTING_TEXT,       /* in UTF-8; the options may point to it */
        SKERRY_SETTING_LIST,       /* `count` of `items`; the options may point to them */
        SKERRY_SETTING_CONDITIONS, /* `count` of `conditions`; likewise */
        SKERRY_SETTING_NONE        /* the default, so that only the name is checked */
    } kind;
    skerry_scalar number;
    const char *text;
    const skerry_scalar *items;
    size_t count;
    const skerry_condition *conditions;
} skerry_setting;

/* Sets an option by the name that Python gives it. An unknown name, or a value of the wrong kind,
 * is SKERRY_ERROR_TYPE. */
SKERRY_API skerry_status skerry_set_option(const skerry_operation *operation,
                                           skerry_any_options *options, const char *name,
                                           const skerry_setting *value);

typedef struct {
    const skerry_operation *operation;
    const void *options;                               /* the operation's struct, or NULL */
    size_t count;                                      /* of the arrays in each operand */
    const skerry_array *operands[SKERRY_MAX_OPERANDS]; /* by role; NULL for those left out */
    int64_t *counts;                                   /* NULL, or room for one for each image */
    skerry_table *table;
    skerry_type output_type; /* of the main output; 0 means that of its arrays, or the default */
    bool is_list;            /* makes a batch even of one array that holds one image */
    skerry_ragged *ragged;
    uint64_t reserved[4]; /* must be zero */
} skerry_call;

SKERRY_API skerry_status skerry_run(skerry_context *context, const skerry_call *call);

/* What a call has to be given. */
typedef struct {
    /* Set these two to learn the table's columns, with no data. `column_count` then tells how many
     * there are, which may be more than had room. */
    skerry_column *columns;
    size_t column_count;
    skerry_type types[SKERRY_MAX_OPERANDS]; /* of each operand that is given or written */
    int64_t images;                         /* so many counts */
    int32_t batch_axes;    /* the leading axes of the first array, which index them */
    int32_t image_axes;    /* the trailing axes of every array that make an image; 0 means all */
    size_t workspace_size; /* for arrays on a GPU */
    uint64_t reserved[8];  /* must be zero */
} skerry_description;

/* Checks a call that may lack its outputs, counts and table. No data is read. */
SKERRY_API skerry_status skerry_describe(const skerry_call *call, skerry_description *description);

#endif
