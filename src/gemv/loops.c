// The host's loops, compiled once for each element type and instruction set.
#include "gemv/job.h"

#include <string.h>

typedef SK_REAL real;
typedef real __attribute__((aligned(1), may_alias)) loose_real;
typedef real __attribute__((vector_size(SK_VECTOR_BYTES), aligned(1), may_alias)) lanes;
typedef __typeof__((lanes){0} < (lanes){0}) lane_bits;
typedef real __attribute__((vector_size(16), aligned(1), may_alias)) few_lanes;

enum {
    SIZE = sizeof(real),
    WIDTH = SK_VECTOR_BYTES / SIZE,
    TOGETHER = 4,      // independent sums, which also share a load of the vector
    NARROW = 4,        // the most columns for which whole rows are vectorised
    BAND = 8192 / SIZE // rows whose sums stay in the first-level cache
};

SK_INLINE real at(const char *data, int64_t offset) { return *(const loose_real *)(data + offset); }

SK_INLINE lanes lanes_at(const char *data, int64_t offset) {
    return *(const lanes *)(data + offset);
}

SK_INLINE void put(const sk_product *p, int64_t row, real value) {
    *(loose_real *)(p->result + row * p->result_stride) = value;
}

// A load of all lanes from a short line (a row or a column) runs on into the next lines. This is
// how many lines at the end have too few after them; all, if there are gaps between lines.
SK_INLINE int64_t lines_near_end(int64_t length, int64_t line_stride) {
    if (length >= WIDTH) return 0;
    return line_stride == length * SIZE ? (WIDTH - 1) / length : INT64_MAX;
}

// ---- Matrices that run by rows ----

SK_INLINE real add_lanes(lanes sums) {
    few_lanes parts[SK_VECTOR_BYTES / 16];
    memcpy(parts, &sums, sizeof sums);
    for (size_t half = SK_COUNT_OF(parts) / 2; half; half /= 2)
        for (size_t i = 0; i < half; i++) parts[i] += parts[i + half];
    real total = parts[0][0] + parts[0][1];
    for (int lane = 2; lane < 16 / SIZE; lane += 2) total += parts[0][lane] + parts[0][lane + 1];
    return total;
}

// The columns that are left after whole steps of all lanes. One more load takes them, and a mask
// drops its other lanes, whatever they hold.
typedef struct {
    int64_t whole, offset; // the bytes of a row's whole steps, and where that load starts
    lane_bits mask;
    lanes factors;
} row_tail;

SK_INLINE row_tail tail_of(const sk_product *p) {
    const int64_t whole = p->columns / WIDTH * WIDTH, first = SK_MAX(p->columns - WIDTH, 0);
    row_tail tail = {whole * SIZE, first * SIZE};
    for (int64_t column = whole; column < p->columns; column++) {
        tail.mask[column - first] = -1;
        tail.factors[column - first] = at(p->vector, column * SIZE);
    }
    return tail;
}

SK_INLINE void multiply_dense_rows(const sk_product *p, const row_tail *tail, int64_t first,
                                   int count) {
    const char *rows = p->matrix + first * p->row_stride;
    lanes sums[TOGETHER] = {0};
    for (int64_t offset = 0; offset < tail->whole; offset += SK_VECTOR_BYTES)
        for (int i = 0; i < count; i++)
            sums[i] += lanes_at(rows, i * p->row_stride + offset) * lanes_at(p->vector, offset);
    for (int i = 0; i < count; i++) {
        const lane_bits last = (lane_bits)lanes_at(rows, i * p->row_stride + tail->offset);
        put(p, first + i, add_lanes(sums[i] + (lanes)(last & tail->mask) * tail->factors));
    }
}

SK_INLINE void multiply_any_rows(const sk_product *p, int64_t first, int count) {
    const char *rows = p->matrix + first * p->row_stride;
    real totals[2 * TOGETHER] = {0};
    for (int64_t column = 0; column < p->columns; column++)
        for (int i = 0; i < count; i++)
            totals[i] += at(rows, i * p->row_stride + column * p->column_stride) *
                         at(p->vector, column * SIZE);
    for (int i = 0; i < count; i++) put(p, first + i, totals[i]);
}

// With a constant number of columns, the compiler gives each row a lane.
SK_INLINE void multiply_narrow(const sk_product *p, int columns) {
    const loose_real *restrict matrix = (const loose_real *)p->matrix;
    loose_real *restrict result = (loose_real *)p->result;
    real factors[NARROW];
    for (int i = 0; i < columns; i++) factors[i] = at(p->vector, i * SIZE);
    for (int64_t row = 0; row < p->rows; row++) {
        real total = 0;
        for (int i = 0; i < columns; i++) total += matrix[row * columns + i] * factors[i];
        result[row] = total;
    }
}

static void multiply_by_rows(const sk_product product) {
    const sk_product *p = &product; // a copy, which stores to the result cannot be changing
    const bool dense = p->column_stride == SIZE && p->columns > 1;
    if (dense && p->columns <= NARROW && p->row_stride == p->columns * SIZE &&
        p->result_stride == SIZE) {
        if (p->columns == 2) multiply_narrow(p, 2);
        if (p->columns == 3) multiply_narrow(p, 3);
        if (p->columns == 4) multiply_narrow(p, 4);
        return;
    }
    int64_t row = 0;
    if (dense) {
        const row_tail tail = tail_of(p);
        const int64_t end = p->rows - lines_near_end(p->columns, p->row_stride);
        for (; row + TOGETHER <= end; row += TOGETHER) multiply_dense_rows(p, &tail, row, TOGETHER);
        if (row + 3 == end) multiply_dense_rows(p, &tail, row, 3);
        if (row + 2 == end) multiply_dense_rows(p, &tail, row, 2);
        if (row + 1 == end) multiply_dense_rows(p, &tail, row, 1);
        row = SK_MAX(end, 0);
    }
    for (; row + 2 * TOGETHER <= p->rows; row += 2 * TOGETHER)
        multiply_any_rows(p, row, 2 * TOGETHER);
    for (; row < p->rows; row++) multiply_any_rows(p, row, 1);
}

// ---- Matrices that run by columns ----

// Adds `count` columns to `sums`, which count as zero if these are the first.
SK_INLINE void add_columns(const sk_product *p, int64_t first, int count, loose_real *sums) {
    const char *columns = p->matrix + first * p->column_stride;
    const int64_t whole = p->row_stride == SIZE ? p->rows / WIDTH * WIDTH : 0;
    real factors[2 * TOGETHER];
    for (int i = 0; i < count; i++) factors[i] = at(p->vector, (first + i) * p->vector_stride);
    for (int64_t row = 0; row < whole; row += WIDTH) {
        lanes sum = first ? *(lanes *)(sums + row) : (lanes){0};
        for (int i = 0; i < count; i++)
            sum += lanes_at(columns, i * p->column_stride + row * SIZE) * factors[i];
        *(lanes *)(sums + row) = sum;
    }
    for (int64_t row = whole; row < p->rows; row++) {
        real sum = first ? sums[row] : 0;
        for (int i = 0; i < count; i++)
            sum += at(columns, i * p->column_stride + row * p->row_stride) * factors[i];
        sums[row] = sum;
    }
}

// The sums of so few rows stay in registers: `steps` of all lanes, of which the last ends with the
// last row. Columns take turns at several sets of sums. Returns how many columns it has added.
SK_INLINE int64_t add_short_columns(const sk_product *p, int steps, loose_real *sums) {
    const int sets = steps <= 2 ? TOGETHER : steps <= TOGETHER ? 2 : 1;
    const int64_t last = SK_MAX(p->rows - WIDTH, 0);
    const int64_t end = p->columns - lines_near_end(p->rows, p->column_stride);
    lanes totals[TOGETHER][2 * TOGETHER] = {0};
    int64_t column = 0;
    for (; column + sets <= end; column += sets)
        for (int set = 0; set < sets; set++) {
            const char *elements = p->matrix + (column + set) * p->column_stride;
            const real factor = at(p->vector, (column + set) * p->vector_stride);
            for (int i = 0; i < steps; i++)
                totals[set][i] +=
                    lanes_at(elements, (i + 1 < steps ? i * WIDTH : last) * SIZE) * factor;
        }
    for (int i = 0; i < steps; i++) {
        for (int set = 1; set < sets; set++) totals[0][i] += totals[set][i];
        *(lanes *)(sums + (i + 1 < steps ? i * WIDTH : last)) = totals[0][i];
    }
    return column;
}

static int64_t start_short_band(const sk_product *p, loose_real *sums) {
    switch (SK_CEIL_DIV(p->rows, WIDTH)) {
    case 1: return add_short_columns(p, 1, sums);
    case 2: return add_short_columns(p, 2, sums);
    case 3: return add_short_columns(p, 3, sums);
    case 4: return add_short_columns(p, 4, sums);
    case 5: return add_short_columns(p, 5, sums);
    case 6: return add_short_columns(p, 6, sums);
    case 7: return add_short_columns(p, 7, sums);
    case 8: return add_short_columns(p, 8, sums);
    default: return 0;
    }
}

// The band has at least one column.
static void multiply_band(const sk_product band) {
    const sk_product *p = &band;
    _Alignas(64) real own[BAND];
    const bool in_result = p->result_stride == SIZE && p->rows >= WIDTH && p->columns < 64;
    loose_real *sums = in_result ? (loose_real *)p->result : own;
    int64_t column = p->row_stride == SIZE ? start_short_band(p, sums) : 0;
    for (; column + 2 * TOGETHER <= p->columns; column += 2 * TOGETHER)
        add_columns(p, column, 2 * TOGETHER, sums);
    for (; column + TOGETHER <= p->columns; column += TOGETHER)
        add_columns(p, column, TOGETHER, sums);
    if (column + 3 == p->columns) add_columns(p, column, 3, sums);
    if (column + 2 == p->columns) add_columns(p, column, 2, sums);
    if (column + 1 == p->columns) add_columns(p, column, 1, sums);
    for (int64_t row = 0; !in_result && row < p->rows; row++) put(p, row, own[row]);
}

void SK_MULTIPLY(const sk_product *product) {
    if (!product->by_column) {
        multiply_by_rows(*product);
        return;
    }
    for (int64_t row = 0; row < product->rows; row += BAND) {
        sk_product band = *product;
        band.matrix += row * band.row_stride;
        band.result += row * band.result_stride;
        band.rows = SK_MIN(band.rows - row, BAND);
        multiply_band(band);
    }
}
