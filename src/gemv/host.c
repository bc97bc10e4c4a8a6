// A product on the host, compiled once for each element type and instruction set.
#include "gemv/job.h"

typedef SK_REAL real;
typedef real __attribute__((aligned(1), may_alias)) loose_real;
typedef real __attribute__((vector_size(SK_VECTOR_BYTES), aligned(1), may_alias)) lanes;

enum {
    SIZE = sizeof(real),
    WIDTH = SK_VECTOR_BYTES / SIZE,
    TOGETHER = 4, // rows that share a load of the vector, or columns that share one of the sums
    BAND = 8192 / SIZE // rows whose sums stay in the first-level cache
};

SK_INLINE real at(const char *data, int64_t offset) { return *(const loose_real *)(data + offset); }

SK_INLINE lanes lanes_at(const char *data, int64_t offset) {
    return *(const lanes *)(data + offset);
}

SK_INLINE void put(const sk_product *p, int64_t row, real value) {
    *(loose_real *)(p->result + row * p->result_stride) = value;
}

SK_INLINE void multiply_rows(const sk_product *p, int64_t first, int count) {
    const char *rows = p->matrix + first * p->row_stride;
    const int64_t whole = p->column_stride == SIZE ? p->columns / WIDTH * WIDTH : 0;
    lanes sums[TOGETHER] = {0};
    for (int64_t offset = 0; offset < whole * SIZE; offset += SK_VECTOR_BYTES)
        for (int i = 0; i < count; i++)
            sums[i] += lanes_at(rows, i * p->row_stride + offset) * lanes_at(p->vector, offset);
    real totals[TOGETHER] = {0};
    for (int lane = 0; lane < WIDTH; lane++)
        for (int i = 0; i < count; i++) totals[i] += sums[i][lane];
    for (int64_t column = whole; column < p->columns; column++)
        for (int i = 0; i < count; i++)
            totals[i] += at(rows, i * p->row_stride + column * p->column_stride) *
                         at(p->vector, column * SIZE);
    for (int i = 0; i < count; i++) put(p, first + i, totals[i]);
}

SK_INLINE void add_columns(const sk_product *p, const char *band, int64_t rows, int64_t first,
                           int count, real *sums) {
    const char *columns = band + first * p->column_stride;
    const int64_t whole = p->row_stride == SIZE ? rows / WIDTH * WIDTH : 0;
    const int64_t column_stride = p->column_stride, row_stride = p->row_stride;
    real factors[TOGETHER];
    for (int i = 0; i < count; i++) factors[i] = at(p->vector, (first + i) * p->vector_stride);
    for (int64_t row = 0; row < whole; row += WIDTH) {
        lanes sum = *(lanes *)(sums + row);
        for (int i = 0; i < count; i++)
            sum += lanes_at(columns, i * column_stride + row * SIZE) * factors[i];
        *(lanes *)(sums + row) = sum;
    }
    for (int64_t row = whole; row < rows; row++)
        for (int i = 0; i < count; i++)
            sums[row] += at(columns, i * column_stride + row * row_stride) * factors[i];
}

static void multiply_band(const sk_product *p, int64_t first, int64_t rows) {
    _Alignas(64) real sums[BAND];
    for (int64_t row = 0; row < rows; row++) sums[row] = 0;
    const char *band = p->matrix + first * p->row_stride;
    int64_t column = 0;
    for (; column + TOGETHER <= p->columns; column += TOGETHER)
        add_columns(p, band, rows, column, TOGETHER, sums);
    for (; column < p->columns; column++) add_columns(p, band, rows, column, 1, sums);
    for (int64_t row = 0; row < rows; row++) put(p, first + row, sums[row]);
}

void SK_MULTIPLY(const sk_product *product) {
    int64_t row = 0;
    if (product->by_column) {
        for (; row < product->rows; row += BAND)
            multiply_band(product, row, SK_MIN(product->rows - row, BAND));
        return;
    }
    for (; row + TOGETHER <= product->rows; row += TOGETHER) multiply_rows(product, row, TOGETHER);
    for (; row < product->rows; row++) multiply_rows(product, row, 1);
}
