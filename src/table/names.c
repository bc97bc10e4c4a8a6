// Reads and makes the names of columns. A cell's name is its column's, then its number if the
// column has several, and then any channel.
#include "table/names.h"

#include "core/status.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = sizeof(skerry_column){0}.name, LONGEST_CHANNEL_NAME = 23 };

#define ENTRY(name, type, cells, when, needs, ...)                                                 \
    {#name, sizeof #name - 1, SK_##type, SK_CELL_##name, SK_##cells, SK_NEEDS_##needs},

static const struct entry {
    char name[NAME_SIZE];
    size_t length;
    sk_column_type type;
    int first_cell, cells;
    uint32_t needs;
} entries[] = {SK_COLUMNS(ENTRY)};

#define FOR_COLUMNS(column, set)                                                                   \
    for (uint64_t left = (set), column; left && ((column) = __builtin_ctzll(left), true);          \
         left &= left - 1)

SK_INLINE uint64_t columns_with(sk_column_condition condition) {
#define IF_WITH(name, type, cells, when, ...)                                                      \
    | (uint64_t)(SK_##when == condition) << SK_COLUMN_##name
    return 0 SK_COLUMNS(IF_WITH);
}

static bool has_intensity(const sk_measuring *measuring) {
    return measuring->summing.intensity_size || measuring->summing.channels;
}

uint32_t sk_needs_of(uint64_t columns) {
    uint32_t needs = 0;
    FOR_COLUMNS(column, columns) needs |= entries[column].needs;
    return needs;
}

// 0 if a column's names have no channel.
static int channels_of(const sk_measuring *measuring, size_t column) {
    return entries[column].needs & SK_NEEDS_CHANNEL ? (int)measuring->summing.channels : 0;
}

static int cells_of(const sk_measuring *measuring, size_t column) {
    return sk_cell_count(entries[column].cells, measuring->ndim);
}

int sk_first_slot(const sk_measuring *measuring, int column) {
    int slots = 0;
    FOR_COLUMNS(earlier, measuring->slotted & (((uint64_t)1 << column) - 1)) {
        slots += cells_of(measuring, earlier) * SK_MAX(channels_of(measuring, earlier), 1);
    }
    return slots;
}

static void work_out(sk_measuring *measuring, uint64_t columns) {
    FOR_COLUMNS(column, columns) {
        measuring->summing.moments |= entries[column].needs == SK_NEEDS_MOMENTS;
        if (entries[column].needs >= SK_NEEDS_EULER || channels_of(measuring, column))
            measuring->slotted |= (uint64_t)1 << column;
    }
    measuring->summing.slots = SK_ROUND_UP(sk_first_slot(measuring, SK_COLUMN_COUNT), 2);
}

// ---- Columns ----

// The name that has the greatest share of its pairs of letters in common with a text.
static const char *nearest_name(const char *text, size_t length) {
    const struct entry *best = entries;
    double best_share = -1;
    for (const struct entry *entry = entries; entry < entries + SK_COLUMN_COUNT; entry++) {
        int shared = 0;
        for (size_t i = 0; i + 1 < length; i++)
            shared += !!strstr(entry->name, (char[]){(char)tolower((unsigned char)text[i]),
                                                     (char)tolower((unsigned char)text[i + 1]), 0});
        const double share = shared / (double)(length + entry->length);
        if (share > best_share) best_share = share, best = entry;
    }
    return best->name;
}

static skerry_status find_column(const char *name, size_t length, int *column) {
    for (int tried = 0; tried < SK_COLUMN_COUNT; tried++, *column = (*column + 1) % SK_COLUMN_COUNT)
        if (entries[*column].length == length && !memcmp(entries[*column].name, name, length))
            return SKERRY_OK;
    length = SK_MIN(length, NAME_SIZE);
    SK_REFUSE("there is no column named '%.*s'; the nearest is %s", (int)length, name,
              nearest_name(name, length));
}

static skerry_status check_possible(const sk_measuring *measuring, int column) {
    const char *name = entries[column].name;
    const uint64_t flat = columns_with(SK_WITH_MOMENTS_IN_2D) | columns_with(SK_ASKED_IN_2D);
    const int axes = flat >> column & 1 ? 2 : columns_with(SK_ASKED_IN_3D) >> column & 1 ? 3 : 0;
    if (axes && axes != measuring->ndim)
        SK_REFUSE("the column %s is for images of %d axes, not %d", name, axes, measuring->ndim);
    if (entries[column].needs & SK_NEEDS_CHANNEL && !has_intensity(measuring))
        SK_REFUSE("the column %s needs an intensity image", name);
    return SKERRY_OK;
}

// ---- Channels ----

// Which channel has a name, or -1.
static int find_channel(const sk_measuring *measuring, const char *name, size_t length) {
    const char *next = measuring->channel_names;
    for (int channel = 0; next && channel < (int)measuring->summing.channels; channel++) {
        const size_t own = strcspn(next, ",");
        if (own == length && !memcmp(next, name, length)) return channel;
        next += own + 1;
    }
    if (next || !length || length > 4 || strspn(name, "0123456789") < length) return -1;
    const long channel = strtol(name, NULL, 10);
    return channel < measuring->summing.channels ? (int)channel : -1;
}

skerry_status sk_check_channel_names(const sk_measuring *measuring) {
    uint32_t count = 1;
    for (const char *at = measuring->channel_names; *at; at++) count += *at == ',';
    if (count != measuring->summing.channels)
        SK_REFUSE("there are %u names for %u channels of intensity; a name cannot hold a comma",
                  count, measuring->summing.channels);
    const char *name = measuring->channel_names;
    for (uint32_t channel = 0; channel < count; channel++) {
        const size_t length = strcspn(name, ",");
        if (!length || length > LONGEST_CHANNEL_NAME)
            SK_REFUSE("a channel's name takes 1 to %d bytes, unlike '%.*s'", LONGEST_CHANNEL_NAME,
                      (int)SK_MIN(length, 100), name);
        if (find_channel(measuring, name, length) != (int)channel)
            SK_REFUSE("two channels are named '%.*s'", (int)length, name);
        name += length + 1;
    }
    return SKERRY_OK;
}

// ---- A call's columns ----

skerry_status sk_choose_columns(sk_measuring *measuring, const char *asked, bool moments) {
    uint64_t listed = 0;
    if (has_intensity(measuring)) listed |= columns_with(SK_WITH_INTENSITY);
    if (moments) listed |= columns_with(SK_WITH_MOMENTS);
    if (moments && measuring->ndim == 2) listed |= columns_with(SK_WITH_MOMENTS_IN_2D);
    for (const char *name = asked; name && *name;) {
        const size_t length = strcspn(name, ",");
        int column = 0;
        SK_TRY(find_column(name, length, &column));
        SK_TRY(check_possible(measuring, column));
        listed |= (uint64_t)1 << column;
        name += length + !!name[length];
    }
    measuring->listed = listed | columns_with(SK_ALWAYS);
    work_out(measuring, listed);
    return SKERRY_OK;
}

skerry_status sk_require_cell(sk_measuring *measuring, const char *name) {
    sk_cell cell;
    SK_TRY(sk_find_cell(measuring, name, 0, &cell));
    work_out(measuring, (uint64_t)1 << cell.column);
    return SKERRY_OK;
}

static skerry_type type_of(const sk_measuring *measuring, size_t column) {
    const bool wide_labels = measuring->unconnected && measuring->value_type == SKERRY_UINT64;
    const skerry_type types[] = {[SK_WHOLE] = SKERRY_INT64,
                                 [SK_REAL] = SKERRY_FLOAT64,
                                 [SK_FLAG] = SKERRY_BOOL,
                                 [SK_LABEL] = wide_labels ? SKERRY_UINT64 : SKERRY_INT64,
                                 [SK_VALUE] = measuring->value_type};
    return types[entries[column].type];
}

// `names` is the measuring's list, from this channel on.
static void write_name(char *to, size_t column, int index, int channel, const char *names) {
    memcpy(to, entries[column].name, NAME_SIZE);
    size_t length = entries[column].length;
    if (entries[column].cells != SK_ONE) to[length++] = '-', to[length++] = (char)('0' + index);
    if (channel >= 0 && names)
        snprintf(to + length, NAME_SIZE - length, "-%.*s", (int)strcspn(names, ","), names);
    else if (channel >= 0)
        snprintf(to + length, NAME_SIZE - length, "-%d", channel);
}

void sk_list_columns(const sk_measuring *measuring, bool is_batch, skerry_column *columns,
                     size_t *count) {
    const size_t room = *count;
    *count = 0;
    FOR_COLUMNS(column, measuring->listed | (is_batch ? columns_with(SK_IN_A_BATCH) : 0)) {
        const int channels = channels_of(measuring, column);
        for (int index = 0; index < cells_of(measuring, column); index++) {
            const char *names = measuring->channel_names;
            for (int channel = channels ? 0 : -1; channel < channels; channel++) {
                if ((*count)++ >= room) continue;
                skerry_column *listed = &columns[*count - 1];
                write_name(listed->name, column, index, channel, names);
                listed->type = type_of(measuring, column);
                listed->data = NULL;
                if (names) names += strcspn(names, ",") + 1;
            }
        }
    }
}

// Takes the rest of a name, after its column's.
static bool read_suffixes(const sk_measuring *measuring, int column, const char *rest, int *index,
                          int *channel) {
    if (entries[column].cells != SK_ONE) {
        if (*rest != '-' || rest[1] < '0' || rest[1] - '0' >= cells_of(measuring, column))
            return false;
        *index = rest[1] - '0';
        rest += 2;
    }
    if (!channels_of(measuring, column)) return !*rest;
    return *rest == '-' && (*channel = find_channel(measuring, rest + 1, strlen(rest + 1))) >= 0;
}

skerry_status sk_find_cell(const sk_measuring *measuring, const char *name, int guess,
                           sk_cell *cell) {
    size_t length = 0;
    while (name[length] && name[length] != '-') length++;
    int column = guess, index = 0, channel = 0;
    SK_TRY(find_column(name, length, &column));
    SK_TRY(check_possible(measuring, column));
    const int channels = channels_of(measuring, column);
    if (!read_suffixes(measuring, column, name + length, &index, &channel)) {
        char example[NAME_SIZE];
        write_name(example, column, 0, channels ? 0 : -1, measuring->channel_names);
        SK_REFUSE("this call has no column named '%.100s', but has %s", name, example);
    }
    *cell = (sk_cell){column, type_of(measuring, column), entries[column].first_cell + index,
                      measuring->slotted >> column & 1
                          ? sk_first_slot(measuring, column) + index * SK_MAX(channels, 1) + channel
                          : SK_NO_SLOT};
    return SKERRY_OK;
}
