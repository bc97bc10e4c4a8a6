// Device lists.
#include "device/selection.h"

#include "core/status.h"
#include "device/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

sk_device_name sk_name_of_location(skerry_location location) {
    sk_device_name name = {"cpu"};
    if (location) snprintf(name.text, sizeof name.text, "cuda:%d", location - SKERRY_CUDA(0));
    return name;
}

static bool is_word(const char *item, size_t length, const char *word) {
    return length == strlen(word) && !strncmp(item, word, length);
}

static bool parse_item(const char *item, size_t length, sk_selection *selection) {
    enum { PREFIX = sizeof "cuda:" - 1, MOST_DIGITS = 9 };
    if (is_word(item, length, "cpu")) return selection->host = true;
    if (is_word(item, length, "cuda")) return selection->every_gpu = true;
    if (length <= PREFIX || length > PREFIX + MOST_DIGITS || !is_word(item, PREFIX, "cuda:") ||
        strspn(item + PREFIX, "0123456789") != length - PREFIX)
        return false;
    selection->gpus[selection->gpu_count++] = (int)strtol(item + PREFIX, NULL, 10);
    return true;
}

skerry_status sk_parse_selection(const char *text, sk_selection *selection) {
    *selection = (sk_selection){.automatic = !text || !strcmp(text, "auto")};
    if (selection->automatic) return SKERRY_OK;
    for (const char *item = text;; item++) {
        if (selection->gpu_count == SK_MAX_GPUS)
            SK_REFUSE("a device list names at most %d GPUs", SK_MAX_GPUS);
        item += strspn(item, " ");
        const size_t length = strcspn(item, ",");
        if (!parse_item(item, length, selection))
            SK_REFUSE("device is '%.200s'; use auto, cpu, cuda, cuda:N, or a list such as "
                      "cpu,cuda:0",
                      text);
        item += length;
        if (!*item) return SKERRY_OK;
    }
}

skerry_status sk_selected_gpus(const sk_selection *selection, uint64_t *gpus) {
    *gpus = 0;
    if (selection->every_gpu) {
        SK_TRY(sk_driver_start());
        *gpus = UINT64_MAX >> (SK_MAX_GPUS - sk_driver.gpu_count);
    }
    for (int i = 0; i < selection->gpu_count; i++) {
        SK_TRY(sk_require_gpu(selection->gpus[i]));
        *gpus |= (uint64_t)1 << selection->gpus[i];
    }
    return SKERRY_OK;
}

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
