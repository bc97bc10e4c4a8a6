// The steps that join basins, in rounds. In each, every active basin finds its lowest pass, and
// either joins the basin beyond it or stops being active. That at least halves their number.
//
// A pass is the higher one of two neighbours in different basins. Of two with the same pixel, the
// one whose other pixel is lower comes first.
#pragma once

#include "ops/watershed/descent.h"

// Each pixel that is passed is pointed at its grandparent.
SK_INLINE sk_id sk_root_of(const sk_terrain *t, sk_id p) {
    sk_id up = sk_load_near(sk_parent(t, p));
    for (sk_id above; (above = sk_load_near(sk_parent(t, up))) != up; p = up, up = above)
        sk_store_shared(sk_parent(t, p), above);
    return up;
}

// For a pixel that may be a pass. The lower pixels of one group are joined over lower passes if at
// all, so one neighbour stands for each. Returns whether any is left to look at.
SK_INLINE bool sk_list_groups(const sk_terrain *t, sk_id p) {
    const sk_around a = sk_look_around(t, p);
    uint32_t lower = sk_lower_around(t, &a), listed = 0;
    for (uint32_t left; (left = lower & t->neighbours);) {
        uint32_t group = left & (0 - left);
        listed |= group;
        for (uint32_t before = 0; group != before;) {
            before = group;
            group = SK_WITH_TOUCHING(before, t->neighbours) & lower;
        }
        lower ^= group;
    }
    if (listed) *sk_pass(t, p) = listed;
    return listed;
}

SK_INLINE void sk_offer_pass(const sk_terrain *t, sk_id root, sk_id pass) {
    for (sk_id held = sk_load_shared(sk_pass(t, root)), before;
         held == SK_NO_ID || sk_is_lower(t, pass, held); held = before)
        if ((before = sk_swap_if(t, sk_pass(t, root), held, pass)) == held) return;
}

// For a pixel with listed groups. Keeps those where an active basin meets another, and returns
// whether there are any.
SK_INLINE bool sk_offer_passes(const sk_terrain *t, sk_id p) {
    const sk_around a = sk_look_around(t, p);
    const sk_id own = sk_root_of(t, p);
    const bool own_is_active = sk_is_set(t->active, own);
    sk_id kept = 0;
    SK_FOR_NEIGHBOURS(q, &a, *sk_pass(t, p)) {
        const sk_id other = sk_root_of(t, q);
        if (other == own) continue;
        const bool other_is_active = sk_is_set(t->active, other);
        if (other_is_active) sk_offer_pass(t, other, p);
        if (own_is_active || other_is_active) kept |= rest & (0 - rest);
    }
    if (kept && own_is_active) sk_offer_pass(t, own, p);
    return (*sk_pass(t, p) = kept);
}

SK_INLINE bool sk_is_shallow(const sk_terrain *t, uint64_t bottom, uint64_t pass) {
    const sk_flooding *asked = &t->asked;
    const sk_element_kind *heights = &asked->kinds[SK_INPUT];
    if (bottom == pass) return true;
    if (asked->of_distances) {
        const double peak = sqrt((double)bottom) * t->root_unit;
        return peak - sqrt((double)pass) * t->root_unit <= asked->prominence + asked->share * peak;
    }
    return (heights->type.infinity
                ? sk_height_of_key(heights, pass) - sk_height_of_key(heights, bottom)
                : (double)(bottom - pass)) <= asked->prominence;
}

// For an active root. Replaces its pass by a pixel of the basin to join, and returns whether there
// is one.
SK_INLINE bool sk_choose_neighbour(const sk_terrain *t, sk_id root) {
    const sk_id pass = *sk_pass(t, root);
    if (pass == SK_NO_ID ||
        !(t->marked || sk_is_shallow(t, sk_key_of(t, root), sk_key_of(t, pass))))
        return false;
    if (sk_root_of(t, pass) != root) return true;
    const sk_around a = sk_look_around(t, pass);
    sk_id beyond = pass;
    SK_FOR_NEIGHBOURS(q, &a, sk_lower_around(t, &a) & t->neighbours) {
        if (sk_is_lower(t, q, beyond) && sk_root_of(t, q) != root) beyond = q;
    }
    *sk_pass(t, root) = beyond;
    return beyond != pass; // which only an input that changes meanwhile can make false
}

// For a root that has chosen. The root of both is the marker, or else the lower one. A stale load
// can only show a former root, which the swap then corrects.
SK_INLINE void sk_join_neighbour(const sk_terrain *t, sk_id root) {
    sk_id a = root, b = *sk_pass(t, root);
    *sk_pass(t, root) = SK_NO_ID;
    while ((a = sk_root_of(t, a)) != (b = sk_root_of(t, b))) {
        const bool a_stays =
            sk_is_marker(t, a) != sk_is_marker(t, b) ? sk_is_marker(t, a) : sk_is_lower(t, a, b);
        const sk_id child = a_stays ? b : a;
        b = a_stays ? a : b;
        if ((a = sk_swap_if(t, sk_parent(t, child), child, b)) == child) return;
    }
}
