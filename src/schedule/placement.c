// Placement by device list.
#include "schedule/placement.h"

#include "core/status.h"
#include "device/selection.h"

skerry_status sk_place(const char *devices, skerry_location data, skerry_location *place) {
    *place = data;
    if (!devices) return SKERRY_OK;
    sk_selection selection;
    uint64_t gpus = 0;
    SK_TRY(sk_parse_selection(devices, &selection));
    if (selection.automatic) return SKERRY_OK;
    SK_TRY(sk_selected_gpus(&selection, &gpus));
    const int gpu = data - SKERRY_CUDA(0);
    if (data == SKERRY_HOST ? selection.host : gpu < SK_MAX_GPUS && gpus >> gpu & 1)
        return SKERRY_OK;
    *place = gpus ? SKERRY_CUDA(__builtin_ctzll(gpus)) : SKERRY_HOST;
    return SKERRY_OK;
}
