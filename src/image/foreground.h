// Turning a threshold or a background into a rule.
#pragma once

#include "image/rule.h"
#include "skerry.h"

// The rule under which everything but 0 is foreground. It also describes the type.
sk_rule sk_nonzero_rule(skerry_type type);

// Some of a type's values, as the first and the last of their sk_order. There may be none.
typedef struct {
    __int128 first, last;
} sk_orders;

// Those between two bounds, inclusive, of which either may be unset.
sk_orders sk_orders_between(skerry_type type, const skerry_scalar *least,
                            const skerry_scalar *most);

// The rule for `options`. `*background` receives the background's bits, and `*has_background`
// whether the type can hold it.
skerry_status sk_make_rule(skerry_type type, const skerry_label_options *options, sk_rule *rule,
                           uint64_t *background, bool *has_background);
