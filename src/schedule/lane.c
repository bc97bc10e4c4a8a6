// A lane at work: it claims bundles, stages their operands, runs them and records the outcome.
#include "core/interrupt.h"
#include "device/pinned.h"
#include "device/stream.h"
#include "schedule/run.h"

typedef struct {
    sk_run *run;
    sk_group *group;
    sk_lane *lane;
    int number;
    double idle_since;
    size_t refused; // the pieces of a bundle that failed before it had changed anything
} driver;

static skerry_status stage(const sk_run *run, sk_slot *slot) {
    const sk_bundle *bundle = &slot->bundle;
    size_t count = 0;
    for (size_t i = 0; i < bundle->count; i++)
        count += run->work->pieces[bundle->pieces[i]].operand_count;
    SK_TRY(sk_staging_begin(&slot->staging, count));
    skerry_operand *next = slot->staging.operands;
    for (size_t i = 0; i < bundle->count; i++) {
        const sk_piece *piece = &run->work->pieces[bundle->pieces[i]];
        for (size_t k = 0; k < piece->operand_count; k++) *next++ = piece->operands[k];
    }
    return sk_staging_send(&slot->staging);
}

// The slot is left busy if this succeeds.
static skerry_status submit(driver *self, sk_slot *slot, sk_claim claim) {
    const sk_run *run = self->run;
    sk_bundle *bundle = &slot->bundle;
    self->refused = claim.end - claim.first;
    SK_TRY(sk_prepare_slot(slot, run->context));
    slot->queue.context = bundle->context;
    bundle->state = run->work->state;
    bundle->pieces = run->order + claim.first;
    bundle->count = claim.end - claim.first;
    bundle->lane = self->number;
    slot->staging.location = self->group->location;
    slot->staging.queue = bundle->queue = self->group->location ? &slot->queue : NULL;
    slot->staging.threads = bundle->threads = self->group->threads;
    slot->staging.packers = &self->lane->packers;
    slot->began = sk_seconds();

    skerry_status status = stage(run, slot);
    bundle->arrays = slot->staging.arrays;
    if (!status) status = run->work->run(bundle);
    if (!status) self->refused = 0;
    if (!status) status = sk_staging_fetch(&slot->staging);
    if (status) return sk_staging_end(&slot->staging, status);
    slot->busy = true;
    slot->predicted = sk_latency(self->group);
    for (size_t i = 0; i < bundle->count; i++)
        slot->predicted += sk_cost(run, bundle->pieces[i], self->group);
    return SKERRY_OK;
}

static void mark_done(const driver *self, const sk_bundle *bundle, double began, double ended) {
    sk_run *run = self->run;
    for (size_t i = 0; i < bundle->count; i++) {
        const uint32_t piece = bundle->pieces[i];
        run->demands[piece].done = true;
        if (!run->spans) continue;
        skerry_span *span = &run->spans[piece];
        span->location = self->group->location;
        span->lane = self->number;
        span->begin = began - run->began;
        span->end = ended - run->began;
    }
}

// Waits for the slot's bundle, if it has one. Passes `status` on like sk_queue_close.
static skerry_status retire(driver *self, sk_slot *slot, skerry_status status) {
    if (!slot->busy) return status;
    slot->busy = false;
    const sk_run *run = self->run;
    const sk_work *work = run->work;
    if (!status && run->on_callers_stream && work->need_not_wait && !run->spans) {
        mark_done(self, &slot->bundle, 0, 0);
        return SKERRY_OK;
    }
    SK_TRY(sk_staging_end(&slot->staging, status));
    if (work->collect && slot->bundle.queue) work->collect(&slot->bundle);
    sk_pinned_return(&slot->bundle.results);

    // Until the lane's earlier bundle had ended, this one only waited or overlapped with it.
    const double began = fmax(slot->began, self->idle_since);
    self->idle_since = sk_seconds();
    mark_done(self, &slot->bundle, began, self->idle_since);
    // The caller's stream may have held earlier work.
    if (!slot->staging.grew && !run->on_callers_stream) {
        sk_tally *tally = &self->lane->tallies[sk_route_of(run, *slot->bundle.pieces, self->group)];
        tally->predicted += slot->predicted - (began > slot->began ? sk_latency(self->group) : 0);
        tally->measured += self->idle_since - began;
    }
    return SKERRY_OK;
}

static skerry_status drive_host(driver *self) {
    sk_run *run = self->run;
    sk_slot *slot = self->lane->slots;
    const bool timed_singly = run->spans && !run->work->own_threads;
    while (!run->stopping) {
        SK_TRY(sk_check_interrupt());
        const sk_claim claim = sk_claim_bundle(run, self->group, 0);
        if (claim.first == claim.end) break;
        const uint32_t step = timed_singly ? 1 : claim.end - claim.first;
        for (uint32_t first = claim.first; first < claim.end; first += step)
            SK_TRY(retire(self, slot, submit(self, slot, (sk_claim){first, first + step})));
    }
    return SKERRY_OK;
}

static skerry_status open_slot(driver *self, sk_slot *slot, const sk_queue *queue) {
    self->refused = 1;
    slot->queue = *queue;
    if (self->run->on_callers_stream) return SKERRY_OK;
    if (!slot->stream) SK_TRY(sk_stream_create(&slot->stream));
    slot->queue.stream = slot->stream;
    return SKERRY_OK;
}

static skerry_status drive_gpu(driver *self, const sk_queue *queue) {
    sk_run *run = self->run;
    sk_slot *slot = &self->lane->slots[0], *earlier = &self->lane->slots[1];
    skerry_status status = SKERRY_OK;
    while (!status && !run->stopping && !(status = sk_check_interrupt())) {
        const sk_claim claim =
            sk_claim_bundle(run, self->group, earlier->busy ? earlier->predicted : 0);
        if (claim.first == claim.end && !earlier->busy) break;
        if (claim.first < claim.end) status = open_slot(self, slot, queue);
        if (claim.first < claim.end && !status) status = submit(self, slot, claim);
        if (status == SKERRY_ERROR_MEMORY && self->refused && earlier->busy) {
            // There may be room for one bundle at a time.
            self->refused = 0;
            status = retire(self, earlier, SKERRY_OK);
            if (!status) status = submit(self, earlier, claim);
            continue;
        }
        if (status) break;
        status = retire(self, earlier, SKERRY_OK);
        sk_slot *const latest = slot;
        slot = earlier;
        earlier = latest;
    }
    // Work may go on after a refusal, and no piece may run twice, so the bundle before it
    // completes.
    const skerry_status last = retire(self, earlier, self->refused ? SKERRY_OK : status);
    if (last) self->refused = 0;
    return last ? last : status;
}

// Whether the rest of the work can go on after this failure, with smaller bundles or without the
// lane. A GPU that was named, and has no kernels, is an error.
static bool recover(const driver *self, skerry_status status) {
    if (!self->group->location || !self->refused) return false;
    if (status == SKERRY_ERROR_MEMORY && self->refused > 1 && self->group->moves &&
        self->lane->bundle_bytes) {
        self->lane->bundle_bytes /= 4;
        return true;
    }
    self->lane->lacks_kernels |= status == SKERRY_ERROR_NO_DEVICE;
    self->lane->withdrawn = status == SKERRY_ERROR_MEMORY ||
                            (status == SKERRY_ERROR_NO_DEVICE && self->run->selection.automatic);
    return self->lane->withdrawn;
}

static void record_failure(const driver *self, skerry_status status) {
    sk_run *run = self->run;
    const bool recovered = recover(self, status);
    sk_failure *failure = recovered ? &run->setback : &run->failure;
    sk_lock(&run->lock);
    if (!failure->status) {
        failure->status = self->group->location ? sk_blame_gpu(self->lane->gpu, status) : status;
        failure->message = sk_save_message();
    }
    sk_unlock(&run->lock);
    if (!recovered) run->stopping = true;
    sk_empty_lane(self->lane);
}

void sk_drive_lane(sk_run *run, sk_group *group, sk_lane *lane, int number) {
    driver self = {run, group, lane, number, .refused = 1};
    skerry_status status;
    if (group->location) {
        sk_queue queue;
        status = run->on_callers_stream
                     ? sk_queue_open(&queue, NULL, lane->gpu, run->options->execution.stream)
                     : sk_gpu_open(&queue, lane->gpu);
        if (!status) status = sk_queue_close(&queue, drive_gpu(&self, &queue));
    } else {
        status = drive_host(&self);
    }
    if (status) record_failure(&self, status);
}
