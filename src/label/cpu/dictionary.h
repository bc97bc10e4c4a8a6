// Numbers values from 1, in order of first appearance.
#pragma once

#include "skerry.h"

// It starts zeroed. Release `entries` with free().
typedef struct {
    struct sk_dictionary_entry {
        uint64_t value, number; // the number 0 marks a free slot
    } * entries;
    uint64_t slots, count;
} sk_dictionary;

// Replaces values by their numbers, and adds those that are new.
skerry_status sk_look_up(sk_dictionary *dictionary, uint64_t *values, size_t count);

// Writes the dictionary's values in the order of their numbers.
void sk_list_values(const sk_dictionary *dictionary, uint64_t *values);
