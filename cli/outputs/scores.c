// Takes the library's scores as rows, and prints them.
#include "outputs/scores.h"

#include "formats/elements.h"
#include "formats/failure.h"
#include "outputs/csv.h"
#include "outputs/decimal.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// They fill the first members of a class_scores, and `value` has no fixed type.
static const skerry_column score_columns[] = {{"value"},
                                              {"dice", SKERRY_FLOAT64},
                                              {"iou", SKERRY_FLOAT64},
                                              {"hausdorff", SKERRY_FLOAT64},
                                              {"hausdorff95", SKERRY_FLOAT64},
                                              {"surface_distance", SKERRY_FLOAT64},
                                              {"true_positives", SKERRY_INT64},
                                              {"false_positives", SKERRY_INT64},
                                              {"false_negatives", SKERRY_INT64},
                                              {"f1", SKERRY_FLOAT64},
                                              {"panoptic_quality", SKERRY_FLOAT64}};
enum { COLUMNS = COUNT_OF(score_columns) };
_Static_assert(offsetof(class_scores, is_negative) == COLUMNS * sizeof(uint64_t), "a cell each");

static void reserve_cells(skerry_table *table) {
    uint64_t *cells = table->user = allocate(table->rows, COLUMNS * sizeof *cells);
    if (!cells) return;
    for (size_t i = 0; i < COLUMNS; i++) table->columns[i].data = cells + i * table->rows;
    table->capacity = table->rows;
}

bool score_image(skerry_context *context, const skerry_array *truth, const skerry_array *prediction,
                 const skerry_compare_options *options, class_scores **rows, int64_t *count) {
    const bool is_unsigned = truth->type == SKERRY_UINT64 || prediction->type == SKERRY_UINT64;
    skerry_column columns[COLUMNS];
    memcpy(columns, score_columns, sizeof columns);
    columns->type = is_unsigned ? SKERRY_UINT64 : SKERRY_INT64;
    skerry_table table = {columns, COLUMNS, .reserve = reserve_cells};
    const bool done =
        (!skerry_compare(context, truth, prediction, 1, &table, options) ||
         FAIL("%s", table.rows > table.capacity ? "out of memory" : skerry_error_message())) &&
        (*rows = allocate(table.rows, sizeof **rows));
    for (int64_t row = 0; done && row < table.rows; row++) {
        class_scores *made = *rows + row;
        for (size_t i = 0; i < COLUMNS; i++)
            memcpy((char *)made + i * sizeof(uint64_t), (uint64_t *)columns[i].data + row,
                   sizeof(uint64_t));
        made->is_negative = !is_unsigned && (int64_t)made->value < 0;
    }
    *count = done ? table.rows : 0;
    free(table.user);
    return done;
}

static phrase name_of_class(const class_scores *row) {
    return row->is_negative ? format_phrase("%" PRId64, (int64_t)row->value)
                            : format_phrase("%" PRIu64, row->value);
}

void print_scores(const class_scores *row, const char *unit, bool instances, FILE *stream) {
    if (!instances) fprintf(stream, "class %s: ", name_of_class(row).text);
    fprintf(stream, "Dice %.3f, HD95 %.4g%s%s, F1 %.3f", row->shape[DICE], row->shape[HAUSDORFF95],
            unit ? " " : "", unit ? unit : "", row->objects[F1]);
    fprintf(stream, " (%" PRId64 " matched, %" PRId64 " extra, %" PRId64 " missed)",
            row->counts[TRUE_POSITIVES], row->counts[FALSE_POSITIVES],
            row->counts[FALSE_NEGATIVES]);
}

// ---- CSV ----

static void print_reals(const double *reals, int count, FILE *stream) {
    char number[LONGEST_NUMBER];
    for (int i = 0; i < count; i++)
        fprintf(stream, ",%.*s", (int)(put_real(number, reals[i]) - number), number);
}

void print_score_table(const case_scores *cases, size_t count, FILE *stream) {
    bool has_batches = false, has_units = false;
    for (const case_scores *each = cases; each < cases + count; each++) {
        has_batches |= each->is_batch;
        has_units |= *each->unit.text != 0;
    }
    fputs(has_batches ? "file,image" : "file", stream);
    for (size_t i = 0; i < COLUMNS; i++) fprintf(stream, ",%s", score_columns[i].name);
    fputs(has_units ? ",unit\n" : "\n", stream);
    for (const case_scores *each = cases; each < cases + count; each++)
        for (size_t i = 0; i < each->count; i++) {
            const class_scores *row = &each->rows[i];
            char cell[CELL_ROOM(PATH_MAX)]; // the file was opened, so its path is shorter
            put_text(cell, each->path, "./");
            fputs(cell, stream);
            if (has_batches) fputc(',', stream);
            if (each->is_batch) fprintf(stream, "%" PRId64, row->image);
            fprintf(stream, ",%s", name_of_class(row).text);
            print_reals(row->shape, SHAPE_SCORES, stream);
            for (int k = 0; k < OBJECT_COUNTS; k++) fprintf(stream, ",%" PRId64, row->counts[k]);
            print_reals(row->objects, OBJECT_SCORES, stream);
            if (has_units) fputc(',', stream);
            put_text(cell, each->unit.text, "'");
            fprintf(stream, "%s\n", cell);
        }
}

// ---- The summary ----

static int compare_classes(const void *left, const void *right) {
    const class_scores *a = left, *b = right;
    if (a->is_negative != b->is_negative) return a->is_negative ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

// Twice the divisor of F1 and of panoptic quality.
static double objects_of(const int64_t *counts) {
    return (double)(2 * counts[TRUE_POSITIVES] + counts[FALSE_POSITIVES] + counts[FALSE_NEGATIVES]);
}

// `unit` is NULL if the cases differ in theirs, so that distances have no mean.
static void print_pooled(const char *name, const class_scores *rows, size_t count, const char *unit,
                         FILE *stream) {
    int64_t counts[OBJECT_COUNTS] = {0};
    double dice = 0, distance = 0, quality = 0;
    size_t finite = 0;
    for (const class_scores *row = rows; row < rows + count; row++) {
        for (int k = 0; k < OBJECT_COUNTS; k++) counts[k] += row->counts[k];
        dice += row->shape[DICE];
        quality += row->objects[PANOPTIC_QUALITY] * objects_of(row->counts);
        if (isinf(row->shape[HAUSDORFF95])) continue;
        distance += row->shape[HAUSDORFF95];
        finite++;
    }
    const phrase mean = finite && unit ? format_phrase("%.4g%s%s", distance / (double)finite,
                                                       *unit ? " " : "", unit)
                                       : format_phrase("-");
    fprintf(stream,
            "%-7s %6zu %6zu %6.3f %10s %8" PRId64 " %8" PRId64 " %8" PRId64 " %6.3f %6.3f\n", name,
            count, count - finite, dice / (double)count, mean.text, counts[TRUE_POSITIVES],
            counts[FALSE_POSITIVES], counts[FALSE_NEGATIVES],
            2 * (double)counts[TRUE_POSITIVES] / objects_of(counts), quality / objects_of(counts));
}

bool print_summary(const case_scores *cases, size_t count, bool instances, FILE *stream) {
    size_t total = 0, classes = 0;
    for (size_t i = 0; i < count; i++) total += cases[i].count;
    if (!total) return true;
    class_scores *rows = allocate(total, sizeof *rows), *end = rows;
    if (!rows) return false;
    const char *unit = NULL;
    for (const case_scores *each = cases; each < cases + count; end += each++->count) {
        if (!each->count) continue;
        if (end == rows) unit = each->unit.text;
        if (unit && strcmp(unit, each->unit.text) != 0) unit = NULL;
        memcpy(end, each->rows, each->count * sizeof *rows);
    }
    qsort(rows, total, sizeof *rows, compare_classes);
    fprintf(stream, "%-7s %6s %6s %6s %10s %8s %8s %8s %6s %6s\n", "class", "cases", "absent",
            "Dice", "HD95", "matched", "extra", "missed", "F1", "PQ");
    for (const class_scores *first = rows, *next = rows; !instances && first < end; first = next) {
        while (next < end && !compare_classes(first, next)) next++;
        print_pooled(name_of_class(first).text, first, next - first, unit, stream);
        classes++;
    }
    if (classes != 1) print_pooled("all", rows, total, unit, stream);
    free(rows);
    return true;
}
