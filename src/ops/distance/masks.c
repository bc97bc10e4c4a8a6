// Makes a field's masks from labelling's, a few rows for each task.
#include "ops/distance/masks.h"

#include "core/context.h"
#include "ops/distance/results.h"
#include "runs/cpu/steps.h"

typedef struct {
    const sk_field *field;
    const sk_image *image;
    int64_t rows_a_task; // whole words of rows
} packing;

// The 32 bits from a pixel on. Those past the image's end are arbitrary.
static uint32_t bits_at(const sk_mask *mask, int64_t pixel) {
    return (uint32_t)(sk_load_bits((const char *)mask + pixel / 8, sizeof *mask) >> pixel % 8);
}

static uint32_t edges_inside(const packing *all, int axis, int64_t pixel, uint32_t foreground) {
    const sk_masks *masks = &all->image->masks;
    const int64_t earlier = pixel - masks->steps[axis];
    const uint32_t other =
        earlier < 0 ? bits_at(masks->foreground, 0) << 1 : bits_at(masks->foreground, earlier);
    return sk_edges_of(&all->field->asked, foreground, other,
                       all->image->compares ? ~bits_at(masks->joined[axis], pixel) : 0);
}

// The edges between `count` pixels at the start of an axis and those at its end.
static uint32_t edges_around(const sk_field *field, int axis, sk_pixel p, int count) {
    uint32_t edges = 0;
    for (int i = 0; sk_wraps(&field->batch, axis) && i < count; i++, p.at[SK_X]++) {
        sk_pixel other = p;
        other.at[axis] = (int32_t)sk_axis_length(&field->batch, axis) - 1;
        edges |=
            (uint32_t)sk_is_edge(&field->asked, sk_input_of(field, &p), sk_input_of(field, &other))
            << i;
    }
    return edges;
}

// A row that shares its word adds to it.
static void add_bits(uint32_t *word, uint32_t bits, uint32_t shift) {
    *word = shift ? *word | bits << shift : bits;
}

static void pack_row(const packing *all, sk_pixel p, int64_t row) {
    const sk_field *field = all->field;
    const int32_t width = (int32_t)field->batch.width;
    for (int32_t x = 0; x < width; x += 32) {
        const int64_t pixel = row * width + x;
        const uint64_t bit = row * field->pitch + x;
        const int count = SK_MIN(width - x, 32);
        const uint32_t valid = (uint32_t)sk_first_pixels(count), shift = bit % 32,
                       foreground = bits_at(all->image->masks.foreground, pixel);
        sk_row_word *word = &field->words[bit / 32];
        if (!shift) *word = (sk_row_word){0, 0, SK_NONE_BEFORE, SK_NONE_AFTER};
        word->sites |= (sk_sites_of(&field->asked, foreground) & valid) << shift;
        if (!field->has_edges) continue;
        if (field->negative) add_bits(&field->negative[bit / 32], ~foreground & valid, shift);
        p.at[SK_X] = x;
        const uint32_t inside = edges_inside(all, SK_X, pixel, foreground) & valid;
        word->edges |= (x ? inside : (inside & ~1u) | edges_around(field, SK_X, p, 1)) << shift;
        for (int axis = SK_Z; axis < SK_X; axis++)
            if (field->edges[axis])
                add_bits(&field->edges[axis][bit / 32],
                         p.at[axis] ? edges_inside(all, axis, pixel, foreground) & valid
                                    : edges_around(field, axis, p, count),
                         shift);
    }
}

// Carries the stops along a row, in both directions. Around a periodic one they go twice.
static void find_stops(const sk_field *field, sk_row_word *words) {
    const int32_t count = (int32_t)(field->pitch / 32), width = (int32_t)field->batch.width;
    int32_t before = SK_NONE_BEFORE, after = SK_NONE_AFTER;
    for (int turn = 0; turn <= sk_wraps(&field->batch, SK_X); turn++) {
        if (before != SK_NONE_BEFORE) before -= width;
        if (after != SK_NONE_AFTER) after += width;
        for (int32_t i = 0, k = count - 1; i < count; i++, k--) {
            const int32_t last = sk_last_stop(words[i].sites, words[i].edges, 32 * i),
                          first = sk_first_stop(words[k].sites, words[k].edges, 32 * k);
            words[i].before = words[i].edges & 1 ? 32 * i - 1 : before;
            words[k].after = after;
            before = SK_MAX(before, last);
            after = SK_MIN(after, first);
        }
    }
}

static void pack_rows(void *argument, size_t index, int worker) {
    (void)worker;
    const packing *all = argument;
    const sk_field *field = all->field;
    const int64_t first = (int64_t)index * all->rows_a_task, height = field->batch.height,
                  end = SK_MIN(first + all->rows_a_task, field->batch.depth * height);
    if (index && sk_check_interrupt()) return;
    sk_pixel p = {0, {0, (int32_t)(first / height), (int32_t)(first % height)}};
    for (int64_t row = first; row < end; row++) {
        pack_row(all, p, row);
        if (++p.at[SK_Y] < height) continue;
        p.at[SK_Y] = 0;
        p.at[SK_Z]++;
    }
}

static void find_rows_stops(void *argument, size_t index, int worker) {
    (void)worker;
    const packing *all = argument;
    const sk_field *field = all->field;
    const uint64_t first = index * all->rows_a_task;
    if (index && sk_check_interrupt()) return;
    for (uint64_t row = first; row < SK_MIN(first + all->rows_a_task, sk_row_count(&field->batch));
         row++)
        find_stops(field, &field->words[row * (field->pitch / 32)]);
}

static skerry_status for_all_rows(const sk_host_task *task, const sk_field *field,
                                  const sk_image *image, sk_task *step) {
    packing all = {field, image,
                   SK_ROUND_UP(sk_image_tuning.strip_pixels / field->batch.width + 1, 32)};
    sk_pool_run(&task->context->pool, task->threads,
                SK_CEIL_DIV(sk_row_count(&field->batch), all.rows_a_task), step, &all);
    return sk_check_interrupt();
}

skerry_status sk_find_stops(const sk_host_task *task, const sk_field *field) {
    return field->pitch < 32 ? SKERRY_OK : for_all_rows(task, field, NULL, find_rows_stops);
}

static skerry_status pack_field(const sk_host_task *task, sk_image *image, sk_field *field) {
    SK_TRY(sk_pack(image));
    for (sk_strip *strip = image->strips; strip < image->strips + image->strip_count; strip++)
        image->masks.joined[SK_X][strip->words.first] |= strip->cuts_run;
    if (!image->compares && !field->asked.is_signed) {
        field->has_edges = false;
        field->edges[SK_Z] = field->edges[SK_Y] = NULL;
    }
    return for_all_rows(task, field, image, pack_rows);
}

skerry_status sk_pack_field(const sk_host_task *task, sk_field *field, bool *several) {
    sk_host_task own = *task;
    own.batch = &field->batch;
    own.image = 0;
    sk_image image;
    SK_TRY(sk_prepare_image(&image, &own, &field->asked.labelling));
    const skerry_status status = pack_field(task, &image, field);
    *several = image.compares;
    sk_release_image(&image);
    return status;
}
