// Runs the passes that a call's columns need, on either back end.
#include "shapes/shapes.h"

#include "core/context.h"
#include "core/interrupt.h"
#include "core/status.h"
#include "image/foreground.h"
#include "image/memory.h"
#include "shapes/crofton.h"
#include "shapes/passes.h"
#include "table/names.h"

#define SK_MODULE sk_shapes_kernels
SK_SHAPE_PASSES(SK_LAUNCHER)

skerry_status sk_set_up_shapes(const sk_request *request, const sk_measuring *measuring,
                               uint32_t connectivity, sk_shaping *shaping) {
    const uint32_t needs = sk_needs_of(measuring->slotted);
    const double *spacing = measuring->spacing;
    *shaping = (sk_shaping){measuring, request->types[SK_INTENSITY], connectivity == 1};
    if (needs & SK_NEEDS_EULER && measuring->ndim == 3 && connectivity == 2)
        SK_REFUSE("the column euler_number needs a connectivity of 6 or 26, not 18");
    if (needs & SK_NEEDS_STEPS && spacing[0] != spacing[1])
        SK_REFUSE("the column perimeter needs square pixels: perimeter_crofton takes any spacing");
    for (size_t i = 0; needs & SK_NEEDS_VERTICES && i < request->operands.count; i++) {
        const skerry_array *image = &request->operands.lists[SK_INPUT][i];
        if (SK_MAX(image->shape[image->ndim - 1], image->shape[image->ndim - 2]) > 1 << 29)
            SK_REFUSE("image has an axis of more than 2^29 elements, the limit for hulls");
    }
    if (needs & SK_NEEDS_CROSSINGS)
        sk_weigh_crossings(spacing, measuring->ndim, shaping->crossing_weights);
    return SKERRY_OK;
}

static sk_reach reach_of(const sk_measuring *measuring) {
    if (!(sk_needs_of(measuring->slotted) & SK_NEEDS_OUTLINE)) return SK_ALONG_LINES;
    return measuring->ndim == 3 ? SK_IN_VOLUMES : SK_IN_PLANES;
}

// Narrow lines would not pay for the work that each takes.
bool sk_traces_runs(const sk_shaping *shaping, const sk_image_batch *image) {
    enum { LEAST_WIDTH = 64 };
    return reach_of(shaping->measuring) == SK_IN_PLANES && image->width >= LEAST_WIDTH &&
           sk_image_pixels(image) <= SK_MOST_LISTED_RUNS;
}

bool sk_slots_need_labels(const sk_shaping *shaping, const sk_image_batch *image) {
    const uint32_t needs = sk_needs_of(shaping->measuring->slotted);
    return needs & SK_NEEDS_CHANNEL ||
           (needs & SK_NEEDS_OUTLINE && !sk_traces_runs(shaping, image));
}

// It starts with room for the masks that the first word lacks.
enum { LEADING_MASKS = 16 };

size_t sk_shape_mask_bytes(const sk_shaping *shaping, const sk_image_batch *batch) {
    const uint64_t words = sk_scanline_count(batch) * SK_CEIL_DIV(batch->width, 32);
    return (LEADING_MASKS + words * sk_mask_count(reach_of(shaping->measuring))) * sizeof(uint32_t);
}

static sk_shape_job make_job(const sk_shaping *shaping, const sk_painted *painted) {
    const sk_measuring *measuring = shaping->measuring;
    const uint8_t *axes = painted->batch.axes;
    sk_shape_job job = {*painted,
                        *measuring,
                        sk_needs_of(measuring->slotted),
                        painted->runs ? SK_ALONG_LINES : reach_of(measuring),
                        shaping->faces_only,
                        .line_words = SK_CEIL_DIV(painted->batch.width, 32)};
    for (int direction = 1; direction < 1 << measuring->ndim; direction++) {
        int own = 0;
        for (int axis = 0; axis < measuring->ndim; axis++)
            if (direction >> (measuring->ndim - 1 - axis) & 1) own |= sk_axis_bit(axes[axis]);
        job.crossing_weights[own] = shaping->crossing_weights[direction];
    }
    for (int axis = 0; axis < measuring->ndim; axis++)
        job.spacing[axes[axis]] = measuring->spacing[axis];
    for (int column = 0; column < SK_COLUMN_COUNT; column++)
        if (measuring->slotted >> column & 1)
            job.first_slots[column] = (uint16_t)sk_first_slot(measuring, column);
    if (shaping->intensity_type) {
        job.intensity_type = sk_nonzero_rule(shaping->intensity_type);
        job.intensity_size = skerry_type_size(shaping->intensity_type);
    }
    return job;
}

// ---- Sharing a pass out ----

typedef enum {
    BY_LINES,
    BY_OWNERS, // each thread of the CPU has some rows, and visits the lines of their boxes
    BY_ROWS,
    BY_TEAMS,
    IN_TURN // the CPU takes the rows in order
} division;

typedef struct {
    const sk_shape_job *job;
    sk_host_pass *pass;
    division by;
    size_t parts;
} host_run;

static void run_part(void *argument, size_t index, int worker) {
    (void)worker;
    const host_run *all = argument;
    sk_shape_job job = *all->job;
    const sk_image_batch *batch = &job.painted.batch;
    const uint64_t count = all->by == BY_LINES ? sk_scanline_count(batch) : job.end_row;
    uint64_t first = count * index / all->parts, end = count * (index + 1) / all->parts;
    if (all->by == BY_LINES) return all->pass(&job, first, end);
    if (job.line_masks) job.line_masks += index * sk_line_mask_words(&job);
    job.first_row = first;
    job.end_row = end;
    first = sk_scanline_count(batch), end = 0;
    for (uint64_t row = job.first_row; all->by == BY_OWNERS && row < job.end_row; row++) {
        const sk_region *region = sk_region_of(&job, row);
        first = SK_MIN(first, ~region->not_first[0] * batch->height + ~region->not_first[1]);
        end = SK_MAX(end, (region->end[0] - 1) * batch->height + region->end[1]);
    }
    all->pass(&job, first, end);
}

static skerry_status run_on_host(const sk_site *site, const sk_shape_job *job, sk_host_pass *pass,
                                 division by) {
    host_run all = {job, pass, by, by == IN_TURN ? 1 : site->threads};
    sk_pool_run(&site->context->pool, (int)all.parts, all.parts, run_part, &all);
    return sk_check_interrupt();
}

static uint64_t blocks_for(const sk_shape_job *job, division by) {
    enum { MOST_BLOCKS = 1 << 16 };
    const uint64_t items =
        by <= BY_OWNERS ? sk_scanline_count(&job->painted.batch) * job->line_words : job->end_row;
    return SK_MIN(by == BY_TEAMS ? items : SK_CEIL_DIV(items, SK_BLOCK_THREADS(false)),
                  MOST_BLOCKS);
}

#define RUN(pass, by)                                                                              \
    (site->queue                                                                                   \
         ? launch_##pass((sk_launcher){site->queue}, blocks_for(job, by), job)                     \
         : run_on_host(site, job,                                                                  \
                       SK_CHOOSE_VARIANT(sk_shape_passes, site->context->isa, 32)->pass, by))

// ---- The passes in turn ----

static skerry_status find_room(const sk_site *site, sk_shape_job *job) {
    sk_u64 totals[2];
    SK_TRY(RUN(place_rows, IN_TURN));
    SK_TRY(sk_site_fetch(site, totals, job->totals, sizeof totals));
    if (job->needs & SK_NEEDS_VERTICES)
        SK_TRY(sk_site_allocate_zeroed(site, totals[0] * sizeof *job->vertices,
                                       (void **)&job->vertices));
    return job->needs & SK_NEEDS_MEDIAN
               ? sk_site_allocate(site, totals[1] * SK_MAX(job->intensity_size, 4), &job->keys)
               : SKERRY_OK;
}

static skerry_status measure_channel(const sk_site *site, const sk_shape_job *job) {
    if (job->measuring.summing.channels) SK_TRY(RUN(sum_channel, BY_OWNERS));
    if (job->needs & SK_NEEDS_SPREAD) SK_TRY(RUN(note_means, BY_ROWS));
    if (job->needs & (SK_NEEDS_SPREAD | SK_NEEDS_MEDIAN)) SK_TRY(RUN(spread_channel, BY_OWNERS));
    if (job->needs & SK_NEEDS_MEDIAN) SK_TRY(RUN(find_medians, BY_TEAMS));
    return RUN(finish_channel, BY_ROWS);
}

static skerry_status trace_runs(const sk_site *site, sk_shape_job *job) {
    SK_TRY(sk_site_allocate_zeroed(site, site->threads * sk_line_mask_words(job) * sizeof(uint32_t),
                                   (void **)&job->line_masks));
    return run_on_host(site, job,
                       SK_CHOOSE_VARIANT(sk_shape_passes, site->context->isa, 32)->trace_runs,
                       BY_OWNERS);
}

static skerry_status run_passes(const sk_site *site, sk_shape_job *job) {
    SK_TRY(sk_site_allocate_zeroed(site, (job->end_row + 1) * sizeof *job->tallies,
                                   (void **)&job->tallies));
    job->totals = (sk_u64 *)(job->tallies + job->end_row);
    if (job->needs & (SK_NEEDS_VERTICES | SK_NEEDS_MEDIAN)) SK_TRY(find_room(site, job));
    if (!job->painted.runs || job->needs & SK_NEEDS_CHANNEL) SK_TRY(RUN(compare_labels, BY_LINES));
    if (job->needs & SK_NEEDS_OUTLINE) {
        SK_TRY(job->painted.runs ? trace_runs(site, job) : RUN(trace_outlines, BY_OWNERS));
        SK_TRY(RUN(finish_outlines, BY_ROWS));
    }
    for (;
         job->needs & SK_NEEDS_CHANNEL && job->channel < SK_MAX(job->measuring.summing.channels, 1);
         job->channel++)
        SK_TRY(measure_channel(site, job));
    return SKERRY_OK;
}

skerry_status sk_fill_slots(const sk_site *site, const sk_shaping *shaping,
                            const sk_painted *painted, void *masks, void *regions, uint64_t rows) {
    if (!rows || !shaping->measuring->slotted) return SKERRY_OK;
    sk_shape_job job = make_job(shaping, painted);
    job.masks = (uint32_t *)masks + LEADING_MASKS;
    job.regions = regions;
    job.end_row = rows;
    skerry_status status = run_passes(site, &job);
    status = sk_site_free(site, job.line_masks, status);
    status = sk_site_free(site, job.keys, status);
    status = sk_site_free(site, job.vertices, status);
    return sk_site_free(site, job.tallies, status);
}
