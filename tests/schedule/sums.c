// Sums have the bits of the exact result, rounded once.
#include "core/reals.h"
#include "device/driver.h"
#include "helpers.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

static void assert_same_bits(double got, double expected) {
    if (isnan(expected) ? !isnan(got) : sk_bits_of_double(got) != sk_bits_of_double(expected))
        fail_msg("got %a, not %a", got, expected);
}

// A third of the elements are multiples of 2^-40, whose sum is known in integers. The rest have
// exponents within `spread`, and cancel in pairs that lie far apart.
static __int128 fill(buffer *array, int spread) {
    const bool narrow = array->view.type == SKERRY_FLOAT32;
    const int digits = narrow ? 24 : 53, least = narrow ? -149 : -1074, most = narrow ? 104 : 971;
    const int64_t pairs = array->elements / 3;
    __int128 units = 0;
    for (int64_t i = 0; i < array->elements - pairs; i++) {
        const int64_t mantissa =
            (int64_t)random_below((uint64_t)1 << digits) * (random_below(2) ? 1 : -1);
        const int exponent = (int)random_below(spread) - spread / 2 - 40,
                  shift = (int)random_below(SK_MIN(spread, 30));
        const double value =
            ldexp((double)mantissa, i < pairs ? SK_MIN(SK_MAX(exponent, least), most) : shift - 40);
        set_real(array, i, value);
        if (i < pairs)
            set_real(array, array->elements - 1 - i, -value);
        else
            units += (__int128)mantissa * (1 << shift);
    }
    upload(array);
    return units;
}

void sums_are_exact_in_any_layout_and_place(void **state) {
    static const int spreads[] = {1, 12, 40, 100, 150, 240, 330, 500, 2200};
    for (int trial = 0; trial < (simulated ? 21 : 210); trial++) {
        enum { MOST = 12 };
        buffer *arrays[MOST];
        skerry_array views[MOST];
        const size_t count = trial % 8 ? 1 + random_below(3) : MOST;
        __int128 units = 0;
        for (size_t i = 0; i < count; i++) {
            const int64_t shape[] = {1 + (int64_t)random_below(4), 1 + (int64_t)random_below(9),
                                     (int64_t)random_below(i || trial % 3 ? 300 : 6000)};
            const skerry_location where = random_location();
            const layout kind =
                random_below(2) ? CONTIGUOUS : random_below(where ? MISALIGNED : LAYOUTS);
            arrays[i] = make_buffer(where, SKERRY_FLOAT32 + random_below(2), 3, shape, kind);
            units += fill(arrays[i], spreads[trial % SK_COUNT_OF(spreads)]);
            views[i] = arrays[i]->view;
        }
        for (int list = trial; list < trial + 2; list++) {
            const skerry_schedule_options options = options_for(list);
            double total;
            assert_ok(skerry_sum(context, views, count, &total, &options));
            assert_same_bits(total, ldexp((double)units, -40));
        }
        for (size_t i = 0; i < count; i++) free_buffer(arrays[i]);
    }
}

// The terms lie in different tiles, among zeros.
static double sum_of(skerry_type type, const double terms[4]) {
    const int64_t count = 9000;
    buffer *array = make_buffer(location, type, 1, &count, CONTIGUOUS);
    memset(array->mirror, 0, array->bytes);
    for (int i = 0; i < 4; i++) set_real(array, i * 2999, terms[i]);
    upload(array);
    double total;
    assert_ok(skerry_sum(context, &array->view, 1, &total, NULL));
    free_buffer(array);
    return total;
}

void sums_round_once_and_follow_ieee(void **state) {
    static const struct {
        double terms[4], sum;
        bool narrow_too;
    } cases[] = {
        {{1, 0x1p-53}, 1, true},
        {{1, 0x1p-53, 0x1p-149}, 1 + 0x1p-52, true},
        {{-1, -0x1p-52, -0x1p-53}, -1 - 0x1p-51, true},
        {{1, -0x1p-54, -0x1p-149}, 1 - 0x1p-53, true},
        {{0x1p-149, 0x1p-149, FLT_MAX, -FLT_MAX}, 0x1p-148, true},
        {{FLT_MAX, FLT_MAX}, 2.0 * FLT_MAX, true},
        {{-0.0, -0.0, -0.0, -0.0}, 0, true},
        {{INFINITY, 1, INFINITY}, INFINITY, true},
        {{-INFINITY, 1}, -INFINITY, true},
        {{INFINITY, -INFINITY}, NAN, true},
        {{1, NAN, INFINITY}, NAN, true},
        {{DBL_MAX, DBL_MAX, -DBL_MAX, 0x1p-1074}, DBL_MAX},
        {{DBL_MAX, 0x1p-1074, -DBL_MAX}, 0x1p-1074},
        {{DBL_MIN, -0x1p-1074}, DBL_MIN - 0x1p-1074},
        {{DBL_MAX, 0x1p970, -0x1p-1074}, DBL_MAX},
        {{DBL_MAX, 0x1p970}, INFINITY},
        {{-DBL_MAX, -DBL_MAX, -DBL_MAX, -DBL_MAX}, -INFINITY},
    };
    for (size_t i = 0; i < SK_COUNT_OF(cases); i++) {
        assert_same_bits(sum_of(SKERRY_FLOAT64, cases[i].terms), cases[i].sum);
        if (cases[i].narrow_too)
            assert_same_bits(sum_of(SKERRY_FLOAT32, cases[i].terms), cases[i].sum);
    }
}

void sums_ignore_the_callers_rounding_mode(void **state) {
    const double terms[] = {1, 0x1.0000000000001p-90, -1, 0x1p-200, -0x1p-200};
    double total;
    fesetround(FE_UPWARD);
    const skerry_status status =
        skerry_sum(context, &(skerry_array){(void *)terms, SKERRY_FLOAT64, 1, (int64_t[]){5}}, 1,
                   &total, NULL);
    const int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_ok(status);
    assert_int_equal(mode, FE_UPWARD);
    assert_same_bits(total, terms[1]);
}

void sums_are_split_among_lanes(void **state) {
    if (location == SKERRY_HOST) skip();
    enum { COUNT = 1 << 20 };
    buffer *array = make_halves(SKERRY_HOST, COUNT);
    skerry_context *fresh;
    assert_ok(skerry_context_create(&fresh));
    skerry_timeline *timeline;
    const skerry_schedule_options options = {{"cuda,cuda:0", 1}, &timeline};
    double total;
    assert_ok(skerry_sum(fresh, &array->view, 1, &total, &options));
    assert_same_bits(total, COUNT * 0.5);
    uint64_t bytes = 0;
    for (const skerry_span *span = timeline->spans; span < timeline->spans + timeline->count;
         span++) {
        assert_true(span->location && 0 <= span->begin && span->begin <= span->end &&
                    span->end <= timeline->seconds);
        bytes += span->bytes;
    }
    assert_int_equal(bytes, array->bytes);
    assert_in_range(__builtin_popcountll(lanes_used(timeline)), 2, sk_driver.gpu_count + 1);
    skerry_timeline_destroy(timeline);
    skerry_context_destroy(fresh);
    free_buffer(array);
}

void wrong_sums_are_refused(void **state) {
    float values[2] = {0};
    skerry_array array = {values, SKERRY_INT32, 1, (int64_t[]){1}};
    double total = 7;
    assert_fails(skerry_sum(context, &array, 1, &total, NULL), SKERRY_ERROR_TYPE, "not int32");
    array.type = SKERRY_FLOAT32;
    assert_fails(skerry_sum(context, &array, 1, NULL, NULL), SKERRY_ERROR_ARGUMENT, "total");
    assert_fails(skerry_sum(context, &array, 1, &total, &(skerry_schedule_options){{"gpu"}}),
                 SKERRY_ERROR_ARGUMENT, "'gpu'");
    array.location = location;
    if (location)
        assert_fails(skerry_sum(context, &array, 1, &total, NULL), SKERRY_ERROR_ARGUMENT,
                     "not in the memory of cuda:0");
    array.location = SKERRY_CUDA(0);
    array.data = (char *)values + 1;
    assert_fails(skerry_sum(context, &array, 1, &total, NULL), SKERRY_ERROR_ARGUMENT, "aligned");
    assert_same_bits(total, 7);
    assert_ok(skerry_sum(context, NULL, 0, &total, NULL));
    assert_same_bits(total, 0);
}
