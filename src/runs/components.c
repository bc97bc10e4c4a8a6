// The back ends' entry, and their cost, which it guesses from how often runs begin and end.
#include "runs/components.h"

#include "core/array.h"
#include "core/scratch.h"
#include "core/status.h"
#include "image/element.h"

const sk_backends sk_label_backends = {sk_label_on_host, sk_label_on_gpu, sk_label_workspace};

skerry_status sk_check_run_count(uint64_t count) {
    if (count <= SK_MOST_LISTED_RUNS) return SKERRY_OK;
    SK_REFUSE("the objects have more than 2^29 runs of pixels, which is the limit for outlines");
}

skerry_status sk_make_room_for_runs(sk_scratch *scratch, uint64_t most, sk_records *runs) {
    SK_TRY(sk_check_run_count(most));
    SK_TRY(sk_scratch_borrow(scratch, (most + 2) * sizeof(sk_labelled_run)));
    sk_labelled_run *list = scratch->data;
    list[0] = list[1] = SK_NO_RUN;
    *runs = (sk_records){list};
    return SKERRY_OK;
}

#define PIXEL_SECONDS 0.4e-9
#define EDGE_SECONDS 4e-9

enum { SPOTS = 8, SPOT_PIXELS = 17, PIXELS_A_SPOT = 1 << 14 };

static uint64_t class_of(const char *pixel, const sk_labelling *labelling) {
    const uint64_t bits = sk_load_bits(pixel, labelling->input_size);
    if (!sk_is_foreground(&labelling->rule, bits, labelling->input_size)) return 0;
    return labelling->by_value ? bits + !bits : 1;
}

double sk_labelling_cost(const void *parameters, const skerry_array *images) {
    const sk_labelling *labelling = parameters;
    const int64_t pixels = sk_element_count(images);
    if (!pixels) return PIXEL_SECONDS;
    int64_t strides[SKERRY_MAX_AXES];
    sk_get_strides(images, strides);
    const int last = images->ndim - 1;
    const int64_t length = SK_MIN(images->shape[last], SPOT_PIXELS);
    const int64_t spots = SK_MIN(pixels / PIXELS_A_SPOT + 1, SPOTS);
    int edges = 0;
    uint64_t scatter = 1;
    for (int spot = 0; spot < spots; spot++) {
        const char *pixel = images->data;
        for (int axis = 0; axis <= last; axis++) {
            scatter = scatter * 6364136223846793005u + 1442695040888963407u;
            const uint64_t starts = images->shape[axis] - (axis == last ? length - 1 : 0);
            pixel += (int64_t)((scatter >> 16) % starts) * strides[axis];
        }
        for (int64_t x = 1; x < length; x++, pixel += strides[last])
            edges += class_of(pixel, labelling) != class_of(pixel + strides[last], labelling);
    }
    return PIXEL_SECONDS + EDGE_SECONDS * edges / (double)(spots * SK_MAX(length - 1, 1));
}
