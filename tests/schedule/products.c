// Products equal a plain loop's. Their elements are small integers, so every order of sums agrees.
#include "core/basics.h"
#include "device/driver.h"
#include "helpers.h"
#include "sim/sim.h"

#include <math.h>

enum { MATRIX, VECTOR, RESULT, ARRAYS, MOST_PRODUCTS = 60 };

typedef struct {
    size_t count;
    buffer *buffers[MOST_PRODUCTS][ARRAYS];
    skerry_array views[ARRAYS][MOST_PRODUCTS];
} products;

// `place` is a location, or -1 for random ones.
static void add_product(products *all, int64_t rows, int64_t columns, skerry_location place) {
    const int64_t shapes[ARRAYS][2] = {{rows, columns}, {columns}, {rows}};
    const skerry_type type = SKERRY_FLOAT32 + random_below(2);
    for (int i = 0; i < ARRAYS; i++) {
        const skerry_location where = place < 0 ? random_location() : place;
        layout kind = random_below(where ? MISALIGNED : LAYOUTS);
        if (random_below(2)) kind = random_below(2) ? FORTRAN : CONTIGUOUS;
        if (i == RESULT && where && place < 0) kind = CONTIGUOUS;
        buffer *array = all->buffers[all->count][i] =
            make_buffer(where, type, i == MATRIX ? 2 : 1, shapes[i], kind);
        for (int64_t k = 0; i != RESULT && k < array->elements; k++)
            set_real(array, k, (double)random_below(15) - 7);
        upload(array);
        all->views[i][all->count] = array->view;
    }
    all->count++;
}

static skerry_status multiply(const products *all, const skerry_schedule_options *options) {
    return skerry_gemv(context, all->views[MATRIX], all->views[VECTOR], all->views[RESULT],
                       all->count, options);
}

static void verify_and_free(products *all) {
    for (size_t i = 0; i < all->count; i++) {
        buffer **arrays = all->buffers[i];
        const int64_t columns = arrays[VECTOR]->elements;
        download(arrays[RESULT]);
        for (int64_t row = 0; row < arrays[RESULT]->elements; row++) {
            double expected = 0;
            for (int64_t k = 0; k < columns; k++)
                expected +=
                    get_real(arrays[MATRIX], row * columns + k) * get_real(arrays[VECTOR], k);
            const double got = get_real(arrays[RESULT], row);
            if (isnan(expected) ? !isnan(got) : got != expected)
                fail_msg("row %d of product %zu is wrong", (int)row, i);
        }
        assert_gaps_untouched(arrays[RESULT]);
        for (int k = 0; k < ARRAYS; k++) free_buffer(arrays[k]);
    }
}

void products_are_right_in_any_layout_and_place(void **state) {
    static const int64_t shapes[][2] = {{0, 5},    {5, 0},     {1, 1},    {2, 20000},
                                        {2500, 3}, {1, 700},   {700, 1},  {230, 301},
                                        {9, 5000}, {300, 700}, {90, 2000}};
    for (int trial = 0; trial < (simulated ? 18 : 90); trial++) {
        products all = {0};
        const int64_t *shape = shapes[trial % SK_COUNT_OF(shapes)];
        add_product(&all, shape[0], shape[1], -1);
        for (int i = 0; i < 3; i++)
            add_product(&all, (int64_t)random_below(70), (int64_t)random_below(200), -1);
        const skerry_schedule_options options = options_for(trial);
        assert_ok(multiply(&all, &options));
        verify_and_free(&all);
    }
}

// The host's loops change with each multiple of their lanes, and load past the ends of short lines.
void small_products_are_right_in_every_shape(void **state) {
    if (location != SKERRY_HOST) skip();
    for (int64_t length = 1; length <= 140; length++)
        for (int trial = 0; trial < 16; trial++) {
            products all = {0};
            add_product(&all, length, 1 + (int64_t)random_below(40), location);
            add_product(&all, 1 + (int64_t)random_below(40), length, location);
            assert_ok(multiply(&all, NULL));
            verify_and_free(&all);
        }
}

void flat_products_are_shared_by_columns(void **state) {
    if (location != SKERRY_HOST) skip();
    for (int trial = 0; trial < 20; trial++) {
        products all = {0};
        const int64_t rows = 1 + trial % 5 * 2;
        add_product(&all, rows, 200000 / rows + (int64_t)random_below(99), location);
        assert_ok(multiply(&all, &(skerry_schedule_options){{"cpu", 2 + trial % 3}}));
        verify_and_free(&all);
    }
}

void a_nan_spoils_only_its_own_row(void **state) {
    for (int64_t side = 2; side < 40; side += simulated ? 19 : 1)
        for (int trial = 0; trial < 6; trial++) {
            products all = {0};
            add_product(&all, side, side, location);
            buffer *matrix = all.buffers[0][MATRIX];
            set_real(matrix, (int64_t)random_below(matrix->elements), NAN);
            upload(matrix);
            assert_ok(multiply(&all, NULL));
            verify_and_free(&all);
        }
}

void resident_products_are_one_launch_and_no_wait(void **state) {
    int pools = 0; // without them, freeing the copy of a long list waits
    if (location != SKERRY_HOST)
        assert_ok(SK_DRIVER(cuDeviceGetAttribute, &pools,
                            SK_CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 0));
    for (size_t count = 40; count <= MOST_PRODUCTS; count += 20) {
        products all = {0};
        while (all.count < count)
            add_product(&all, 1 + (int64_t)random_below(12), (int64_t)random_below(99), location);
        const size_t launches = simulated ? SIM(skerry_sim_launches)() : 0;
        const size_t waits = simulated ? SIM(skerry_sim_waits)() : 0;
        assert_ok(multiply(&all, NULL));
        if (simulated) {
            assert_int_equal(SIM(skerry_sim_launches)(), launches + 1);
            assert_int_equal(SIM(skerry_sim_waits)(), waits + (count > 40 && !pools));
            SIM(skerry_sim_set_capturing)(true);
            assert_int_equal(multiply(&all, NULL), count == 40 ? SKERRY_OK : SKERRY_ERROR_ARGUMENT);
            double total;
            assert_fails(skerry_sum(context, all.views[RESULT], 1, &total, NULL),
                         SKERRY_ERROR_ARGUMENT, "captured");
            SIM(skerry_sim_set_capturing)(false);
        }
        verify_and_free(&all);
    }
}

#define ASSERT_REFUSED(change, status, words)                                                      \
    do {                                                                                           \
        skerry_array a = {data, SKERRY_FLOAT64, 2, shape},                                         \
                     x = {data + 6, SKERRY_FLOAT64, 1, shape + 1},                                 \
                     y = {data + 9, SKERRY_FLOAT64, 1, shape};                                     \
        change;                                                                                    \
        assert_fails(skerry_gemv(context, &a, &x, &y, 1, NULL), SKERRY_ERROR_##status, words);     \
    } while (0)

void wrong_products_are_refused(void **state) {
    double data[11] = {0};
    const int64_t shape[] = {2, 3}, zero = 0;
    ASSERT_REFUSED(x.shape = shape, ARGUMENT,
                   "product 0: the matrix is 2 x 3, but the vector has 2");
    ASSERT_REFUSED(a.ndim = 1, ARGUMENT, "axes");
    ASSERT_REFUSED(x.type = SKERRY_FLOAT32, TYPE, "float64");
    ASSERT_REFUSED(y.data = data + 8, ARGUMENT, "overlaps");
    ASSERT_REFUSED(y.data = data, ARGUMENT, "overlaps");
    ASSERT_REFUSED(y.strides = &zero, ARGUMENT, "overlap");
}
