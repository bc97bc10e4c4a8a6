// The operations by their index.
#include "ops/operations.h"

#define ENTRY(name) &sk_##name##_operation.about,

const skerry_operation *skerry_operation_at(size_t index) {
    static const skerry_operation *const all[] = {SK_OPERATIONS(ENTRY)};
    return index < SK_COUNT_OF(all) ? all[index] : NULL;
}
