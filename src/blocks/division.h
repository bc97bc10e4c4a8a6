// The images of a request, halved again and again into blocks.
#pragma once

#include "blocks/block.h"
#include "schedule/schedule.h"

typedef struct {
    const sk_frame *frame;
    sk_box box;
    size_t array;
    skerry_array views[SKERRY_MAX_OPERANDS];
    int64_t strides[SKERRY_MAX_OPERANDS][3], shape[3];
    skerry_operand operands[SKERRY_MAX_OPERANDS];
    skerry_packet packet; // its summary, and later its numbering
    skerry_packet seam;   // where it is the first block of the second half
} sk_part;

typedef struct {
    sk_frame frame;
    size_t first_part, end_part;
} sk_divided_image;

typedef struct {
    skerry_context *context;
    const sk_request *request;
    sk_plan plan;
    int64_t block_pixels;
    bool finishing;

    sk_divided_image *images;
    size_t count;
    sk_part *parts; // NULL while they are counted
    sk_piece *pieces;
    skerry_packet *rows;
} sk_division;

// Makes blocks of up to `block_pixels`. Release the division after a failure too.
skerry_status sk_cut_division(sk_division *all);
void sk_release_division(const sk_division *all);

// Joins the summaries of an image's blocks, and leaves each with its numbering instead.
skerry_status sk_number_image(const sk_division *all, int64_t index, int64_t *count);
