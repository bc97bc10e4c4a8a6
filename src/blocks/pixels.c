// Runs the passes over a block's own labels: in threads, or as kernels with their copies.
#include "blocks/pixels.h"

#include "core/context.h"
#include "core/status.h"
#include "device/launch.h"
#include "device/memory.h"

extern sk_module sk_block_kernels;
static sk_kernel find_peaks = {&sk_block_kernels, "skerry_find_peaks", SK_PASS_THREADS};
static sk_kernel gather_plane = {&sk_block_kernels, "skerry_gather_plane", SK_PASS_THREADS};
static sk_kernel renumber = {&sk_block_kernels, "skerry_renumber", SK_PASS_THREADS};

enum { TASK_PIXELS = 1 << 18 };

static skerry_status launch(const sk_queue *queue, sk_kernel *kernel, uint64_t threads,
                            const void *job) {
    enum { ENOUGH_BLOCKS = 1 << 14 };
    return sk_launch(queue, kernel, SK_LAUNCH_PLAIN,
                     (unsigned)SK_MIN(SK_CEIL_DIV(threads, SK_PASS_THREADS), ENOUGH_BLOCKS), job);
}

// Brings a kernel's result to the host, unless `status` is a failure, and frees it on the GPU.
static skerry_status bring_back(const sk_queue *queue, skerry_status status, void *to, void *from,
                                size_t bytes) {
    if (!status) status = sk_queue_copy(queue, to, from, bytes);
    if (!status) status = sk_queue_wait(queue);
    return sk_queue_free(queue, from, status);
}

static uint64_t lines_a_task(const sk_peaks_job *job) {
    return SK_CEIL_DIV(TASK_PIXELS, job->length);
}

static void find_some_peaks(void *argument, size_t index, int worker) {
    (void)worker;
    const sk_peaks_job *job = argument;
    const uint64_t first = index * lines_a_task(job);
    const uint64_t end = SK_MIN(first + lines_a_task(job), job->lines);
    for (uint64_t line = first; line < end; line++) {
        const uint32_t *labels = job->labels + line * job->length;
        uint32_t peak = 0;
        for (uint64_t x = 0; x < job->length; x++) peak = SK_MAX(peak, labels[x]);
        job->peaks[line] = peak;
    }
}

skerry_status sk_find_peaks(const sk_site *site, sk_peaks_job job) {
    if (!site->queue) {
        sk_pool_run(&site->context->pool, site->threads, SK_CEIL_DIV(job.lines, lines_a_task(&job)),
                    find_some_peaks, &job);
        return SKERRY_OK;
    }
    uint32_t *const on_host = job.peaks;
    const size_t bytes = job.lines * sizeof *job.peaks;
    SK_TRY(sk_queue_allocate(site->queue, bytes, (void **)&job.peaks));
    skerry_status status = sk_queue_fill(site->queue, job.peaks, 0, bytes);
    const uint64_t warps = job.lines * SK_CEIL_DIV(job.length, SK_PEAK_STRETCH);
    if (!status) status = launch(site->queue, &find_peaks, 32 * warps, &job);
    return bring_back(site->queue, status, on_host, job.peaks, bytes);
}

skerry_status sk_fetch_plane(const sk_site *site, sk_plane *plane, void **copy) {
    *copy = NULL;
    if (!site->queue) return SKERRY_OK;
    const size_t pixels = plane->height * plane->width;
    sk_gather_job job = {*plane};
    if (!(plane->data = *copy = sk_allocate(pixels, plane->size))) return SKERRY_ERROR_MEMORY;
    plane->stride = plane->size;
    plane->row_stride = plane->width * plane->size;
    SK_TRY(sk_queue_allocate(site->queue, pixels * plane->size, (void **)&job.to));
    return bring_back(site->queue, launch(site->queue, &gather_plane, pixels, &job), *copy, job.to,
                      pixels * plane->size);
}

// `job` is a copy, so that stores cannot change it.
SK_INLINE void renumber_stretch(const sk_renumber_job job, uint64_t pixel, uint64_t end,
                                uint32_t size) {
    while (pixel < end) {
        const uint64_t stop = SK_MIN((pixel / job.width + 1) * job.width, end);
        for (char *to = sk_output_at(&job, pixel); pixel < stop; pixel++, to += job.strides[2])
            sk_renumber_pixel(&job, pixel, to, size);
    }
}

static void renumber_some(void *argument, size_t index, int worker) {
    (void)worker;
    const sk_renumber_job *job = argument;
    const uint64_t first = index * TASK_PIXELS, end = SK_MIN(first + TASK_PIXELS, job->pixels);
    SK_WITH_CONSTANT_SIZE(job->size, renumber_stretch, *job, first, end);
}

skerry_status sk_renumber(const sk_site *site, sk_renumber_job job, size_t count) {
    if (!site->queue) {
        sk_pool_run(&site->context->pool, site->threads, SK_CEIL_DIV(job.pixels, TASK_PIXELS),
                    renumber_some, &job);
        return SKERRY_OK;
    }
    void *copy;
    SK_TRY(sk_queue_allocate(site->queue, count * sizeof *job.verdicts, &copy));
    // A copy from pageable memory has read all of it when the call returns.
    skerry_status status =
        sk_queue_copy(site->queue, copy, job.verdicts, count * sizeof *job.verdicts);
    job.verdicts = copy;
    if (!status) status = launch(site->queue, &renumber, job.pixels, &job);
    return sk_queue_free(site->queue, copy, status);
}
