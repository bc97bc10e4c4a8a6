// The COCO file of a run.
//
// A draft has a line for each image, followed by one for each of its annotations:
//     I"file_name":...}
//     A<category>,"area":...}
#include "outputs/coco.h"

#include "formats/files.h"
#include "outputs/decimal.h"
#include "outputs/json.h"
#include "outputs/table_file.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { IMAGE = 'I', ANNOTATION = 'A', LINE_ROOM = 128 + 8 * LONGEST_NUMBER };

// ---- Drafts ----

// Of a code's characters, which run from 0 to o, only the backslash needs an escape.
static void print_code(FILE *draft, const skerry_ragged *codes, int64_t index) {
    const char *bytes = codes->levels[SKERRY_RLE_BYTES];
    const int64_t *offsets = codes->levels[SKERRY_RLE_CODES];
    for (int64_t i = offsets[index]; i < offsets[index + 1]; i++) {
        if (bytes[i] == '\\') putc_unlocked('\\', draft);
        putc_unlocked(bytes[i], draft);
    }
}

bool draft_coco_image(FILE *draft, const table_part *rows, const int64_t shape[2], bool is_batch,
                      const skerry_ragged *codes, bool by_class) {
    char *name = quote_json(rows->path);
    if (!name) return false;
    fprintf(draft, "%c\"file_name\":%s,", IMAGE, name);
    free(name);
    if (is_batch) fprintf(draft, "\"image\":%" PRId64 ",", rows->image);
    fprintf(draft, "\"width\":%" PRId64 ",\"height\":%" PRId64 "}\n", shape[1], shape[0]);

    const phrase middle = format_phrase("],\"iscrowd\":0,\"segmentation\":{\"size\":[%" PRId64
                                        ",%" PRId64 "],\"counts\":\"",
                                        shape[0], shape[1]);
    const skerry_column *values = find_column(rows->from, "value");
    const int64_t *top = find_column(rows->from, "bbox-0")->data,
                  *left = find_column(rows->from, "bbox-1")->data,
                  *bottom = find_column(rows->from, "bbox-2")->data,
                  *right = find_column(rows->from, "bbox-3")->data;
    for (int64_t i = 0, row = rows->first_row; i < rows->rows; i++, row++) {
        double category = 1;
        if (by_class) load_doubles(&category, values->data, values->type, row, 1);
        if (category != floor(category) || fabs(category) >= 0x1p53)
            return FAIL("its value %g cannot number a COCO category; --instances or --binary gives "
                        "one category",
                        category);
        const int64_t box[] = {left[row], top[row], right[row] - left[row], bottom[row] - top[row]};
        char line[LINE_ROOM], *to = line;
        *to++ = ANNOTATION;
        to = stpcpy(put_signed(to, (int64_t)category), ",\"area\":");
        to = stpcpy(put_signed(to, rows->from->num_pixels[row]), ",\"bbox\":");
        for (int k = 0; k < 4; k++) {
            *to++ = k ? ',' : '[';
            to = put_signed(to, box[k]);
        }
        fwrite_unlocked(line, 1, stpcpy(to, middle.text) - line, draft);
        print_code(draft, codes, i);
        fputs_unlocked("\"}}\n", draft);
    }
    return true;
}

// ---- The file ----

typedef struct {
    FILE *drafts, *file;
    char *line;
    size_t room;
    ssize_t length;
    int64_t *categories;
    size_t category_count;
    bool is_mask;
} coco_writer;

static bool next_line(coco_writer *self) {
    self->length = getline(&self->line, &self->room, self->drafts) - 1;
    return self->length > 0;
}

static bool read_all_lines(const coco_writer *self) {
    return (feof(self->drafts) && !ferror(self->drafts)) || write_failed();
}

// It also lists the annotations' categories, with repeats.
static bool print_images(coco_writer *self) {
    fputs("{\"info\":{},\"licenses\":[],\"images\":[", self->file);
    rewind(self->drafts);
    for (int64_t id = 0; next_line(self);) {
        if (*self->line == IMAGE) {
            fprintf(self->file, "%s\n{\"id\":%" PRId64 ",", id ? "," : "", id + 1);
            fwrite(self->line + 1, 1, self->length - 1, self->file);
            id++;
            continue;
        }
        const int64_t category = strtoll(self->line + 1, NULL, 10);
        if (self->category_count && category == self->categories[self->category_count - 1])
            continue;
        if (!grow(&self->categories, self->category_count, sizeof category)) return false;
        self->categories[self->category_count++] = category;
    }
    return read_all_lines(self);
}

static int compare_categories(const void *left, const void *right) {
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

// Only all inputs together show that white is a mask's foreground, and not one class of several.
static void print_categories(coco_writer *self) {
    const size_t count = self->category_count;
    const int64_t *all = self->categories, only = !count ? 1 : count == 1 ? *all : 0;
    self->is_mask = only == 1 || only == UINT8_MAX || only == UINT16_MAX;
    fputs("\n],\"categories\":[", self->file);
    if (self->is_mask) {
        fputs("\n{\"id\":1,\"name\":\"object\"}", self->file);
        return;
    }
    qsort(self->categories, count, sizeof *all, compare_categories);
    for (size_t i = 0; i < count; i++)
        if (!i || all[i] != all[i - 1])
            fprintf(self->file, "%s\n{\"id\":%" PRId64 ",\"name\":\"%" PRId64 "\"}", i ? "," : "",
                    all[i], all[i]);
}

static bool print_annotations(coco_writer *self) {
    fputs("\n],\"annotations\":[", self->file);
    rewind(self->drafts);
    for (int64_t image = 0, id = 0; next_line(self);) {
        image += *self->line == IMAGE;
        if (*self->line == IMAGE) continue;
        char start[LINE_ROOM], *to = stpcpy(start, id ? ",\n{\"id\":" : "\n{\"id\":");
        to = stpcpy(put_signed(to, ++id), ",\"image_id\":");
        to = stpcpy(put_signed(to, image), ",\"category_id\":");
        if (self->is_mask) *to++ = '1';
        const char *rest = self->is_mask ? strchr(self->line, ',') : self->line + 1;
        fwrite_unlocked(start, 1, to - start, self->file);
        fwrite_unlocked(rest, 1, self->line + self->length - rest, self->file);
    }
    fputs("\n]", self->file);
    return read_all_lines(self);
}

static bool write_coco(FILE *drafts, FILE *file) {
    coco_writer writer = {drafts, file};
    bool done = flush_file(drafts) && print_images(&writer);
    if (done) print_categories(&writer);
    done = done && print_annotations(&writer) && end_marked_json(file);
    free(writer.line);
    free(writer.categories);
    return done;
}

bool open_coco_file(coco_file *self, const char *path, const char *temporary_folder) {
    *self = (coco_file){0};
    return stage_file(&self->file, path) && (self->drafts = open_temporary(temporary_folder));
}

void append_draft(coco_file *self, const char *text, size_t size, FILE *spilled) {
    self->has_input = true;
    if (!self->error) self->error = append_text(self->drafts, text, size, spilled);
}

bool close_coco_file(coco_file *self) {
    const bool written = self->has_input && (!self->error || FAIL("%s", strerror(self->error))) &&
                         write_coco(self->drafts, self->file.stream);
    if (self->drafts) fclose(self->drafts);
    return finish_file(&self->file, written) || !self->has_input;
}
