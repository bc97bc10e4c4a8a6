// Turning a threshold or a background into a rule.
#pragma once

#include "image/rule.h"
#include "skerry.h"

// The rule under which everything but 0 is foreground. It also describes the type.
sk_rule sk_nonzero_rule(skerry_type type);

// The rule for `options`. `*background` receives the background's bits, and `*has_background`
// whether the type can hold it.
skerry_status sk_make_rule(skerry_type type, const skerry_label_options *options, sk_rule *rule,
                           uint64_t *background, bool *has_background);
