// Places a scalar among the values of an element type, comparing as NumPy does.
#include "image/foreground.h"

#include "core/array.h"
#include "core/status.h"
#include "image/element.h"

typedef struct {
    sk_rule rule;
    uint32_t size;
    uint64_t first, last; // the order of its least and greatest value
} number_line;

// Where a scalar falls. Orders are signed and wide here, so that "before the first" has a value.
typedef struct {
    __int128 floor; // the greatest order whose value is at most the scalar
    bool exact;     // whether that value equals the scalar
} position;

sk_rule sk_nonzero_rule(skerry_type type) {
    sk_rule rule = {.is_bool = type == SKERRY_BOOL};
    if (sk_type_is_signed(type)) rule.sign = (uint64_t)1 << (8 * skerry_type_size(type) - 1);
    if (type == SKERRY_FLOAT16) rule.infinity = 0x7c00;
    if (type == SKERRY_BFLOAT16) rule.infinity = 0x7f80;
    if (type == SKERRY_FLOAT32) rule.infinity = 0x7f800000;
    if (type == SKERRY_FLOAT64) rule.infinity = 0x7ff0000000000000;
    if (rule.infinity) rule.low = rule.sign;
    return rule;
}

static number_line line_of(skerry_type type) {
    number_line line = {sk_nonzero_rule(type), (uint32_t)skerry_type_size(type)};
    const sk_rule *rule = &line.rule;
    line.first = rule->infinity ? rule->sign - rule->infinity : 0;
    line.last = rule->infinity ? rule->sign + rule->infinity : sk_all_bits(line.size);
    if (type == SKERRY_BOOL) line.last = 1;
    return line;
}

static double value_at(const number_line *line, __int128 order) {
    return sk_to_double(&line->rule, sk_bits_at(&line->rule, (uint64_t)order, line->size),
                        line->size);
}

static position place_integer(const number_line *line, __int128 value) {
    const __int128 order = value + line->rule.sign;
    if (order < 0) return (position){-1, false};
    return (position){SK_MIN(order, line->last), order <= line->last};
}

static position place_real(const number_line *line, double value) {
    __int128 low = (__int128)line->first - 1, high = line->last;
    while (low < high) {
        const __int128 middle = (low + high + 1) >> 1;
        if (value_at(line, middle) <= value)
            low = middle;
        else
            high = middle - 1;
    }
    return (position){low, low >= line->first && value_at(line, low) == value};
}

// The float type's nearest value, ties to even.
static position round_real(const number_line *line, double value) {
    position place = place_real(line, value);
    if (place.exact) return place;
    double below = value_at(line, place.floor), above = value_at(line, place.floor + 1);
    // For rounding, infinity stands one step beyond the largest finite value.
    if (isinf(above)) above = 2 * below - value_at(line, place.floor - 1);
    if (isinf(below)) below = 2 * above - value_at(line, place.floor + 2);
    const double middle = (below + above) / 2;
    if (value > middle || (value == middle && place.floor % 2)) place.floor++;
    return (position){place.floor, true};
}

static position place_scalar(const number_line *line, const skerry_scalar *scalar) {
    const bool is_float = line->rule.infinity;
    if (scalar->kind == SKERRY_SCALAR_INT || scalar->kind == SKERRY_SCALAR_UINT) {
        const __int128 value =
            scalar->kind == SKERRY_SCALAR_INT ? (__int128)scalar->as_int : scalar->as_uint;
        return is_float ? round_real(line, (double)value) : place_integer(line, value);
    }
    if (isnan(scalar->as_real)) return (position){line->last, false};
    if (is_float && scalar->kind == SKERRY_SCALAR_REAL) return round_real(line, scalar->as_real);
    return place_real(line, scalar->as_real);
}

sk_orders sk_orders_between(skerry_type type, const skerry_scalar *least,
                            const skerry_scalar *most) {
    const number_line line = line_of(type);
    sk_orders orders = {line.first, most->kind ? place_scalar(&line, most).floor : line.last};
    if (least->kind) {
        const position place = place_scalar(&line, least);
        orders.first = place.floor + !place.exact;
    }
    return orders;
}

static skerry_status check_scalars(const skerry_label_options *options) {
    const unsigned threshold = options->threshold.kind, background = options->background.kind;
    if (threshold > SKERRY_SCALAR_FLOAT64 || background > SKERRY_SCALAR_FLOAT64)
        SK_REFUSE("threshold or background has an unknown kind");
    if (threshold >= SKERRY_SCALAR_REAL && isnan(options->threshold.as_real))
        SK_REFUSE("threshold is NaN, which no value exceeds");
    if (background && options->no_background)
        SK_REFUSE("a background value conflicts with no background");
    const bool nonzero = background >= SKERRY_SCALAR_REAL
                             ? options->background.as_real != 0
                             : background && options->background.as_uint;
    if (threshold && (nonzero || options->no_background))
        SK_REFUSE("threshold and background conflict: with a threshold, "
                  "the background is every value up to it");
    if (options->invert && options->no_background)
        SK_REFUSE("invert needs a background to swap with");
    return SKERRY_OK;
}

static void take_everything(sk_rule *rule, uint32_t size, bool foreground) {
    rule->span = sk_all_bits(size);
    rule->inside = foreground;
}

skerry_status sk_make_rule(skerry_type type, const skerry_label_options *options, sk_rule *rule,
                           uint64_t *background, bool *has_background) {
    SK_TRY(check_scalars(options));
    const number_line line = line_of(type);
    *rule = line.rule;
    *background = 0;
    *has_background = !options->no_background;

    if (options->threshold.kind) {
        const position place = place_scalar(&line, &options->threshold);
        rule->low = rule->infinity ? 0 : rule->sign; // the key of order 0
        rule->span = (uint64_t)place.floor;
        if (place.floor < line.first) take_everything(rule, line.size, true);
        if (place.floor == line.last) take_everything(rule, line.size, false);
    } else if (options->background.kind) {
        // 64-bit integers are compared exactly with a whole number, however it was written.
        const double real = options->background.as_real;
        const bool is_real = options->background.kind >= SKERRY_SCALAR_REAL;
        const position place =
            is_real && !rule->infinity && real == floor(real) && fabs(real) < 0x1p65
                ? place_integer(&line, (__int128)real)
                : place_scalar(&line, &options->background);
        *has_background = place.exact;
        *background = sk_bits_at(rule, (uint64_t)place.floor, line.size);
        rule->low = sk_key(rule, *background, line.size);
        if (type == SKERRY_BOOL && *background) rule->span = 254; // every byte that is true
    }
    if (!*has_background) take_everything(rule, line.size, true);
    if (rule->infinity && options->background.kind >= SKERRY_SCALAR_REAL &&
        isnan(options->background.as_real)) {
        *has_background = true;
        *background = rule->sign - 1;
    }
    rule->inside ^= options->invert;
    return SKERRY_OK;
}
