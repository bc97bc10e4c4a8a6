// Joins the parts of a ragged result in the caller's arrays.
#include "image/ragged.h"

#include "core/interrupt.h"
#include "core/status.h"
#include "image/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static int level_count(const skerry_nesting *nesting) {
    int count = 0;
    while (count < SKERRY_MAX_LEVELS && nesting->names[count]) count++;
    return count;
}

static size_t entry_size(const skerry_nesting *nesting, int level) {
    return level ? sizeof(int64_t) : nesting->width * skerry_type_size(nesting->type);
}

size_t sk_lay_out_part(const skerry_nesting *nesting, const int64_t *lengths, void *start,
                       void **levels) {
    sk_carver space = {(uintptr_t)start, sizeof(sk_ragged_part), sizeof(uint64_t)};
    for (int level = 0; level < SKERRY_MAX_LEVELS; level++)
        levels[level] = sk_carve(&space, lengths[level] * entry_size(nesting, level));
    return space.used;
}

skerry_status sk_make_part(const skerry_nesting *nesting, const sk_ragged_part *part,
                           sk_records *records, void **levels) {
    const size_t words = sk_lay_out_part(nesting, part->lengths, NULL, levels) / sizeof(uint64_t);
    sk_ragged_part *start = sk_allocate_table(words, sizeof(uint64_t));
    if (!start) return SKERRY_ERROR_MEMORY;
    *records = (sk_records){start, words};
    *start = *part;
    sk_lay_out_part(nesting, part->lengths, start, levels);
    return SKERRY_OK;
}

skerry_status sk_size_ragged(skerry_ragged *ragged, const skerry_nesting *nesting,
                             const int64_t *lengths) {
    memcpy(ragged->lengths, lengths, sizeof ragged->lengths);
    if (ragged->reserve) ragged->reserve(ragged);
    for (int level = 0; level < level_count(nesting); level++) {
        if (ragged->capacities[level] < lengths[level])
            return sk_fail(SKERRY_ERROR_OVERFLOW,
                           "there is room for %" PRId64 " %s, but %" PRId64 " are needed",
                           ragged->capacities[level], nesting->names[level], lengths[level]);
        if (lengths[level] && !ragged->levels[level])
            SK_REFUSE("the level of %s is a null pointer", nesting->names[level]);
    }
    return SKERRY_OK;
}

skerry_status sk_provide_levels(sk_host_task *task, const skerry_nesting *nesting,
                                const sk_ragged_part *part, void **levels) {
    if (!task->ragged) return sk_make_part(nesting, part, &task->records, levels);
    SK_TRY(sk_size_ragged(task->ragged, nesting, part->lengths));
    memcpy(levels, task->ragged->levels, sizeof task->ragged->levels);
    for (int level = 1; level < level_count(nesting); level++) *(int64_t *)levels[level] = 0;
    return SKERRY_OK;
}

// Counts the items and lists of all parts, and copies them unless `whole` is NULL.
static skerry_status join(const skerry_nesting *nesting, int64_t images, const sk_records *parts,
                          void *const *whole, int64_t *lengths) {
    const int last = level_count(nesting) - 1;
    int64_t before[SKERRY_MAX_LEVELS] = {0}; // the items or lists so far
    for (int level = 1; whole && level <= last; level++) *(int64_t *)whole[level] = 0;
    for (size_t word = 0, turn = 0;; turn++) {
        SK_TRY(sk_check_interrupt_at(turn));
        sk_ragged_part *part =
            word < parts->count ? (void *)((uint64_t *)parts->data + word) : NULL;
        while (before[last] < (part ? part->first_image : images)) {
            before[last]++;
            if (whole) ((int64_t *)whole[last])[before[last]] = before[last - 1];
        }
        if (!part) break;
        void *own[SKERRY_MAX_LEVELS];
        word += sk_lay_out_part(nesting, part->lengths, part, own) / sizeof(uint64_t);
        for (int level = last; level > 0; level--) {
            for (int64_t i = 1; whole && i < part->lengths[level]; i++)
                ((int64_t *)whole[level])[before[level] + i] =
                    before[level - 1] + ((const int64_t *)own[level])[i];
            before[level] += part->lengths[level] - 1;
        }
        const size_t size = entry_size(nesting, 0);
        if (whole && *part->lengths)
            memcpy((char *)*whole + *before * size, *own, *part->lengths * size);
        *before += *part->lengths;
    }
    for (int level = 0; level <= last; level++) lengths[level] = before[level] + (level > 0);
    return SKERRY_OK;
}

skerry_status sk_fill_ragged(skerry_ragged *ragged, skerry_location location,
                             const skerry_nesting *nesting, int64_t images, const sk_records *parts,
                             const sk_queue *queue) {
    sk_ragged_part all = {0};
    SK_TRY(join(nesting, images, parts, NULL, all.lengths));
    SK_TRY(sk_size_ragged(ragged, nesting, all.lengths));
    if (location == SKERRY_HOST || nesting->on_host)
        return join(nesting, images, parts, ragged->levels, all.lengths);

    sk_records staged;
    void *levels[SKERRY_MAX_LEVELS];
    SK_TRY(sk_make_part(nesting, &all, &staged, levels));
    skerry_status status = join(nesting, images, parts, levels, all.lengths);
    for (int level = 0; !status && level < SKERRY_MAX_LEVELS; level++)
        if (all.lengths[level])
            status = sk_upload(queue, location, ragged->levels[level], levels[level],
                               all.lengths[level] * entry_size(nesting, level));
    free(staged.data);
    return status;
}
