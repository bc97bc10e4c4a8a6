// Device lists.
#include "schedule/placement.h"

#include "core/status.h"
#include "device/gpu.h"

#include <stdlib.h>
#include <string.h>

static bool is_word(const char *text, size_t length, const char *word) {
    return length == strlen(word) && !strncmp(text, word, length);
}

// "cuda" stands for every GPU, and so for the one that holds the data.
static skerry_status read_device(const char *text, size_t length, skerry_location data,
                                 skerry_location *device) {
    const size_t prefix = strlen("cuda:"), digits = length - prefix;
    if (is_word(text, length, "cpu"))
        *device = SKERRY_HOST;
    else if (is_word(text, length, "cuda"))
        *device = data == SKERRY_HOST ? SKERRY_CUDA(0) : data;
    else if (length > prefix && !strncmp(text, "cuda:", prefix) && digits < 7 &&
             strspn(text + prefix, "0123456789") == digits)
        *device = SKERRY_CUDA((int)strtol(text + prefix, NULL, 10));
    else
        return sk_fail(
            SKERRY_ERROR_ARGUMENT,
            "'%.*s' is not a device: use auto, cpu, cuda, cuda:N, or a list such as cpu,cuda:0",
            (int)length, text);
    return *device == SKERRY_HOST ? SKERRY_OK : sk_require_gpu(*device - SKERRY_CUDA(0));
}

skerry_status sk_place(const char *devices, skerry_location data, skerry_location *place) {
    *place = data;
    if (!devices || !strcmp(devices, "auto")) return SKERRY_OK;
    for (const char *next = devices;; next++) {
        const bool is_first = next == devices;
        next += strspn(next, " ");
        const size_t length = strcspn(next, ",");
        skerry_location device;
        SK_TRY(read_device(next, length, data, &device));
        if (is_first || device == data) *place = device;
        next += length;
        if (!*next) return SKERRY_OK;
    }
}
