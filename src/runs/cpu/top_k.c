// Keeps a heap of the best components so far for each value, so that most cost one comparison.
#include "runs/cpu/top_k.h"

#include "core/basics.h"
#include "core/interrupt.h"
#include "core/memory.h"
#include "runs/cpu/dictionary.h"

#include <stdlib.h>

// Indices of components, with the first to be dropped on top.
typedef struct {
    uint64_t *members;
    uint64_t count;
} heap;

static bool loses_to(const uint64_t *areas, uint64_t a, uint64_t b) {
    return areas[a] != areas[b] ? areas[a] < areas[b] : a > b;
}

static void add(heap *best, const uint64_t *areas, uint64_t component) {
    uint64_t at = best->count++;
    for (; at && loses_to(areas, component, best->members[(at - 1) / 2]); at = (at - 1) / 2)
        best->members[at] = best->members[(at - 1) / 2];
    best->members[at] = component;
}

static void replace_top(heap *best, const uint64_t *areas, uint64_t component) {
    uint64_t *members = best->members, at = 0;
    for (uint64_t child; (child = 2 * at + 1) < best->count; at = child) {
        child += child + 1 < best->count && loses_to(areas, members[child + 1], members[child]);
        if (loses_to(areas, component, members[child])) break;
        members[at] = members[child];
    }
    members[at] = component;
}

static void enter(heap *best, uint64_t *areas, uint64_t component, uint64_t kept) {
    if (best->count < kept) {
        add(best, areas, component);
    } else if (areas[component] > areas[best->members[0]]) {
        areas[best->members[0]] = 0;
        replace_top(best, areas, component);
    } else {
        areas[component] = 0;
    }
}

// `groups` numbers each component's value from 1, or is NULL for one group.
static skerry_status keep_in_groups(uint64_t *areas, const uint64_t *groups, size_t count,
                                    size_t group_count, uint64_t kept) {
    heap *heaps = sk_allocate_table(group_count, sizeof *heaps);
    uint64_t *members = sk_allocate_table(groups ? count : kept, sizeof *members);
    skerry_status status = heaps && members ? SKERRY_OK : SKERRY_ERROR_MEMORY;
    if (!status) {
        for (size_t i = 0; groups && i < count; i++) heaps[groups[i] - 1].count++;
        for (size_t group = 0, used = 0; group < group_count; group++) {
            const uint64_t room = SK_MIN(heaps[group].count, kept);
            heaps[group] = (heap){members + used};
            used += room;
        }
        for (size_t i = 0; i < count && !(status = sk_check_interrupt_at(i)); i++)
            enter(&heaps[groups ? groups[i] - 1 : 0], areas, i, kept);
    }
    free(heaps);
    free(members);
    return status;
}

skerry_status sk_keep_top_k(uint64_t *areas, uint64_t *values, size_t count, uint64_t kept) {
    if (!values) return keep_in_groups(areas, NULL, count, 1, kept);
    sk_dictionary groups = {0};
    const skerry_status status = sk_look_up(&groups, values, count);
    free(groups.entries);
    return status || groups.count == count
               ? status
               : keep_in_groups(areas, values, count, groups.count, kept);
}
