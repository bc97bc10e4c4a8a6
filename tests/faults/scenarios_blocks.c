// The scenarios for labelling in blocks.
#include "blocks/divide.h"
#include "core/status.h"
#include "scenario.h"
#include "testing.h"

enum { HALVES = 2 };
enum { SUMMARIES, NUMBERINGS = HALVES, ROWS = 2 * HALVES, JOINED = 3 * HALVES };
enum { SEAM = JOINED + 1, NUMBERING, PACKETS };

static const int64_t whole_shape[] = {IMAGES * HEIGHT, WIDTH};
static const int64_t half_shape[] = {IMAGES * HEIGHT / HALVES, WIDTH};

static skerry_status run_half(scene *s, int half, bool finishing, skerry_packet *packets) {
    const int image = half * IMAGES / HALVES;
    const skerry_block block = {{s->in->images[image], SKERRY_UINT8, 2, half_shape, NULL, s->where},
                                (int64_t[]){image * HEIGHT, 0},
                                whole_shape,
                                true};
    const skerry_array labels = {
        s->out->labels[image], SKERRY_UINT32, 2, half_shape, NULL, s->where};
    const skerry_measure_options options = {{s->execution, .wrap = 1}};
    return finishing
               ? skerry_block_finish(s->context, &block, &packets[NUMBERINGS + half], &labels,
                                     &packets[ROWS + half], &options)
               : skerry_block_summarise(s->context, &block, &packets[SUMMARIES + half], &options);
}

static skerry_status take_steps(scene *s, skerry_packet *packets) {
    for (int half = 0; half < HALVES; half++) SK_TRY(run_half(s, half, false, packets));
    SK_TRY(skerry_block_join(&packets[SUMMARIES], &packets[SUMMARIES + 1], &packets[JOINED],
                             &packets[SEAM]));
    SK_TRY(skerry_block_number(&packets[JOINED], &packets[NUMBERING], s->answer->counts));
    SK_TRY(skerry_block_split(&packets[SEAM], &packets[NUMBERING], &packets[NUMBERINGS],
                              &packets[NUMBERINGS + 1]));
    for (int half = 0; half < HALVES; half++) SK_TRY(run_half(s, half, true, packets));
    skerry_table table = TABLE_OF_SIZES(PIXELS, s->answer->sizes);
    return skerry_block_table(&packets[ROWS], HALVES, &table, NULL);
}

static skerry_status label_in_blocks(scene *s) {
    skerry_packet packets[PACKETS] = {0};
    const skerry_status status = take_steps(s, packets);
    for (int i = 0; i < PACKETS; i++) skerry_packet_free(&packets[i]);
    return status;
}

static skerry_status divide_one_image(scene *s) {
    const skerry_array image = {s->in->images, SKERRY_UINT8, 2, whole_shape},
                       labels = {s->out->labels, SKERRY_UINT32, 2, whole_shape};
    skerry_table table = TABLE_OF_SIZES(PIXELS, s->out->sizes);
    const struct sk_block_tuning usual = sk_block_tuning;
    sk_block_tuning = (struct sk_block_tuning){PIXELS / HALVES, PIXELS / HALVES};
    const skerry_status status = skerry_measure(s->context, &image, &labels, 1, s->answer->counts,
                                                &table, &(skerry_measure_options){{s->execution}});
    sk_block_tuning = usual;
    return status;
}

const scenario block_scenarios[] = {
    SCENARIO(label_in_blocks, HOST | GPU | STAGED,
             "block_summarise block_join block_number block_split block_finish block_table "
             "packet_free "),
    SCENARIO(divide_one_image, LISTS, "measure "),
    {0}};
