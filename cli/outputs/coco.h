// The COCO file of a run. Its ids and categories depend on all inputs, so each input gives a draft
// without them, and the drafts become the file at the end.
#pragma once

#include "outputs/staging.h"
#include "outputs/table.h"

// Drafts an image of that height and width, whose `codes` have one for each row. With `by_class`,
// the rows' values are their categories.
bool draft_coco_image(FILE *draft, const table_part *rows, const int64_t shape[2], bool is_batch,
                      const skerry_ragged *codes, bool by_class);

typedef struct {
    staged_file file;
    FILE *drafts;
    bool has_input;
    int error; // errno of the first failed write
} coco_file;

// `self` must stay in place until close_coco_file, which must follow a failure too.
bool open_coco_file(coco_file *self, const char *path, const char *temporary_folder);

// The draft is a text as append_text takes it.
void append_draft(coco_file *self, const char *text, size_t size, FILE *spilled);

// Puts the file in its place, unless nothing was ever appended.
bool close_coco_file(coco_file *self);
