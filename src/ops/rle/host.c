// Finds a mask's changes on the CPU. It reads the pixels in the order of memory, and then sorts
// what it has found by column.
#include "core/interrupt.h"
#include "core/scratch.h"
#include "core/status.h"
#include "ops/rle/rle.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    sk_classing classing;
    sk_columns_of_pixels columns;
    size_t *counts;   // for each column
    sk_change *found; // each has its column in the place of its image
    size_t count, room;
} search;

SK_INLINE void visit(search *all, int64_t y, int64_t x, uint32_t size) {
    const uint64_t own = sk_class_of(&all->classing, sk_pixel_at(&all->columns, y, x), size);
    if (own == sk_class_before(&all->classing, &all->columns, y, x, size)) return;
    all->counts[x]++;
    all->found[all->count++] =
        (sk_change){own, (uint32_t)(x * all->columns.height + y), (uint32_t)x};
}

// Pixels that lie side by side in memory are skipped if they equal those above them.
SK_INLINE void visit_line(search *all, int64_t y, int64_t x, bool goes_down, uint32_t size) {
    const sk_columns_of_pixels *columns = &all->columns;
    const int64_t count = goes_down ? columns->height - y : columns->width - x,
                  together = sizeof(uint64_t) / size;
    const char *const first = sk_pixel_at(columns, y, x);
    int64_t i = 0;
    if (y && (goes_down ? columns->down : columns->across) == size)
        for (; i + together <= count; i += together) {
            const char *pixels = first + i * size;
            uint64_t differ = sk_load_bits(pixels, 8) ^ sk_load_bits(pixels - columns->down, 8);
            for (int64_t k; differ; differ &= ~(sk_all_bits(size) << 8 * size * k)) {
                k = __builtin_ctzll(differ) / (8 * size);
                visit(all, goes_down ? y + i + k : y, goes_down ? x : x + i + k, size);
            }
        }
    for (; i < count; i++) visit(all, goes_down ? y + i : y, goes_down ? x : x + i, size);
}

// Returns how many changes there are, or stops with more than `room`. The search is a copy, so that
// no store can seem to change it.
SK_INLINE size_t visit_all(search all, uint32_t size) {
    enum { LINES_A_CHECK = 64 };
    const sk_columns_of_pixels *columns = &all.columns;
    const bool by_columns = columns->height > 1 && llabs(columns->down) < llabs(columns->across);
    if (by_columns) visit_line(&all, 0, 0, false, size);
    for (int64_t line = 0;
         line < (by_columns ? columns->width : columns->height) && all.count <= all.room; line++) {
        if (line % LINES_A_CHECK == LINES_A_CHECK - 1 && sk_check_interrupt()) break;
        by_columns ? visit_line(&all, 1, line, true, size) : visit_line(&all, line, 0, false, size);
    }
    return all.count;
}

// A line's changes may lie beyond the room.
static skerry_status try_with_room(search *all, sk_scratch *scratch, size_t room) {
    const size_t count_bytes = all->columns.width * sizeof *all->counts,
                 most = room + SK_MAX(all->columns.height, all->columns.width);
    SK_TRY(sk_scratch_borrow(scratch, count_bytes + most * sizeof *all->found));
    *all = (search){all->classing,
                    all->columns,
                    memset(scratch->data, 0, count_bytes),
                    (void *)((char *)scratch->data + count_bytes),
                    0,
                    room};
    all->count = SK_WITH_CONSTANT_SIZE(all->classing.size, visit_all, *all);
    return sk_check_interrupt();
}

static void sort_by_column(const search *all, uint32_t image, const sk_records *changes) {
    for (size_t x = 0, place = 0; x < (size_t)all->columns.width; x++) {
        const size_t count = all->counts[x];
        all->counts[x] = place;
        place += count;
    }
    for (const sk_change *change = all->found; change < all->found + changes->count; change++)
        ((sk_change *)changes->data)[all->counts[change->image]++] =
            (sk_change){change->class_bits, change->position, image};
}

skerry_status sk_rle_on_host(sk_host_task *task) {
    const sk_encoding *asked = task->parameters;
    sk_image_batch image = sk_image_of(task->batch, task->image);
    search all = {asked->classing, sk_columns_of(&image, 0)};
    enum { PIXELS_A_CHANGE = 16 }; // a generous guess
    const size_t pixels = sk_image_pixels(&image);
    sk_scratch *scratch = &task->scratch[SK_STAGE_SCRATCH];
    SK_TRY(try_with_room(&all, scratch, pixels / PIXELS_A_CHANGE));
    if (all.count > all.room) SK_TRY(try_with_room(&all, scratch, pixels));
    const sk_records changes = {sk_allocate_table(all.count, sizeof(sk_change)), all.count};
    if (!changes.data) return SKERRY_ERROR_MEMORY;
    sort_by_column(&all, (uint32_t)image.first_image, &changes);
    const skerry_status status =
        sk_encode(asked, &(sk_plan){&image, 1}, image.first_image, 1, &changes, &task->records);
    free(changes.data);
    return status;
}
