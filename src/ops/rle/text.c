// Writes COCO's compressed counts.
//
// A code has the lengths of a mask's gaps and runs in turn, starting with a gap. From the fourth
// on, each is less the one two before. A number takes a character for every five bits, lowest
// first.
#include "core/interrupt.h"
#include "core/sort.h"
#include "core/status.h"
#include "ops/rle/rle.h"

#include <stdlib.h>

typedef struct {
    void *levels[SKERRY_MAX_LEVELS]; // NULL while they are only measured
    int64_t bytes, codes;
    int64_t counts, position, latest[2]; // of the present code
} writer;

// Adds the count that ends at a position.
static void count_to(writer *out, int64_t position) {
    enum { BITS = 5, SIGN = 1 << (BITS - 1), MORE = 1 << BITS };
    int64_t *earlier = &out->latest[out->counts % 2];
    const int64_t count = position - out->position;
    int64_t rest = out->counts++ > 2 ? count - *earlier : count;
    *earlier = count;
    out->position = position;
    for (bool more = true; more; out->bytes++) {
        const int low = (int)(rest & (MORE - 1));
        rest >>= BITS;
        more = rest != (low & SIGN ? -1 : 0);
        if (*out->levels) ((char *)*out->levels)[out->bytes] = (char)('0' + low + more * MORE);
    }
}

static void end_code(writer *out, int64_t pixels) {
    if (out->position < pixels) count_to(out, pixels);
    out->counts = out->position = 0;
    out->codes++;
    if (*out->levels) ((int64_t *)out->levels[SKERRY_RLE_CODES])[out->codes] = out->bytes;
}

typedef struct {
    const sk_encoding *asked;
    const sk_plan *plan;
    int64_t first_image, images;
    const sk_change *changes;
    size_t change_count;
    sk_keyed *runs; // the changes that start one, by image and then by class
    size_t run_count;
} encoder;

static skerry_status list_runs(encoder *all) {
    const sk_classing *classing = &all->asked->classing;
    for (size_t i = 0; i < all->change_count;) {
        const size_t first = all->run_count;
        for (const uint32_t image = all->changes[i].image;
             i < all->change_count && all->changes[i].image == image; i++) {
            const uint64_t bits = all->changes[i].class_bits;
            if (bits) all->runs[all->run_count++] = (sk_keyed){bits ^ classing->rule.sign, i};
        }
        SK_TRY(sk_sort_by_key(all->runs + first, all->run_count - first));
    }
    return SKERRY_OK;
}

static skerry_status write_codes(const encoder *all, writer *out) {
    const sk_keyed *run = all->runs, *const end = run + all->run_count;
    for (int64_t i = 0; i < all->images; i++) {
        const int64_t image = all->first_image + i,
                      pixels = sk_image_pixels(sk_batch_of(all->plan, image));
        const sk_keyed *const first = run;
        for (; run < end && all->changes[run->index].image == image; run++) {
            SK_TRY(sk_check_interrupt_at(run - all->runs));
            const sk_change *start = &all->changes[run->index];
            const bool is_last = run->index + 1 == all->change_count || start[1].image != image;
            if (run > first && run->key != run[-1].key) end_code(out, pixels);
            count_to(out, start->position);
            count_to(out, is_last ? pixels : start[1].position);
        }
        if (run > first || !all->asked->classing.instances) end_code(out, pixels);
        if (*out->levels) ((int64_t *)out->levels[SKERRY_RLE_IMAGES])[i + 1] = out->codes;
    }
    return SKERRY_OK;
}

static skerry_status encode(encoder *all, sk_records *part) {
    writer measured = {0}, out = {0};
    SK_TRY(list_runs(all));
    SK_TRY(write_codes(all, &measured));
    SK_TRY(sk_make_part(
        all->asked->nesting,
        &(sk_ragged_part){all->first_image, {measured.bytes, measured.codes + 1, all->images + 1}},
        part, out.levels));
    return write_codes(all, &out);
}

skerry_status sk_encode(const sk_encoding *asked, const sk_plan *plan, int64_t first_image,
                        int64_t images, const sk_records *changes, sk_records *part) {
    encoder all = {asked,
                   plan,
                   first_image,
                   images,
                   changes->data,
                   changes->count,
                   sk_allocate_table(changes->count, sizeof *all.runs)};
    const skerry_status status = all.runs ? encode(&all, part) : SKERRY_ERROR_MEMORY;
    free(all.runs);
    return status;
}
