// The known-answer and memory-pattern tests.
#include "probe/exercise.h"

#include "core/memory.h"
#include "core/status.h"
#include "device/launch.h"
#include "probe/kernels.h"

#include <stdlib.h>

extern sk_module sk_probe_kernels;

static sk_kernel known_answer = {&sk_probe_kernels, "skerry_known_answer", SK_PROBE_THREADS,
                                 SK_PROBE_THREADS * sizeof(uint32_t)};
static sk_kernel write_pattern = {&sk_probe_kernels, "skerry_write_pattern", SK_PROBE_THREADS};
static sk_kernel read_pattern = {&sk_probe_kernels, "skerry_read_pattern", SK_PROBE_THREADS};

// Enough to fill every multiprocessor.
static unsigned grid_blocks(const sk_gpu_facts *facts) {
    return 8 * SK_MAX(SK_ATTRIBUTE(facts, MULTIPROCESSOR_COUNT), 1);
}

static skerry_status compute_answers(const sk_queue *queue, unsigned blocks,
                                     const sk_buffer *device, uint32_t *answers,
                                     sk_outcome *outcome) {
    const sk_answer_job job = {(uint32_t *)device->data};
    SK_TRY(sk_queue_fill(queue, device->data, 0, device->size));
    SK_TRY(sk_launch(queue, &known_answer, SK_LAUNCH_PLAIN, blocks, &job));
    SK_TRY(sk_queue_copy(queue, answers, device->data, device->size));
    SK_TRY(sk_queue_wait(queue));
    for (uint32_t thread = 0; thread < SK_PROBE_THREADS; thread++) {
        const uint32_t expected = sk_known_answer(SK_PROBE_THREADS - 1 - thread);
        for (uint32_t block = 0; block < blocks; block++)
            outcome->wrong += answers[block * SK_PROBE_THREADS + thread] != expected + block;
    }
    return SKERRY_OK;
}

skerry_status sk_run_known_answer(const sk_gpu_facts *facts, sk_outcome *outcome) {
    sk_queue queue;
    SK_TRY(sk_gpu_open(&queue, facts->gpu));
    const unsigned blocks = grid_blocks(facts);
    *outcome = (sk_outcome){.tested = blocks * SK_PROBE_THREADS};
    uint32_t *answers = sk_allocate(outcome->tested, sizeof *answers);
    if (!answers) return sk_queue_close(&queue, SKERRY_ERROR_MEMORY);
    sk_buffer device;
    skerry_status status = sk_buffer_allocate(&device, SK_BUFFER_DEVICE, facts->gpu,
                                              outcome->tested * sizeof *answers, NULL);
    if (!status) status = compute_answers(&queue, blocks, &device, answers, outcome);
    sk_buffer_release(&device);
    free(answers);
    return sk_queue_close(&queue, status);
}

// Nearly all of an idle GPU. Whoever else is using the memory may soon want more of it.
static skerry_status allocate_free_memory(const sk_gpu_facts *facts, sk_buffer *memory) {
    size_t free_bytes = 0;
    SK_TRY(sk_free_memory(facts->gpu, &free_bytes));
    const bool shared =
        SK_ATTRIBUTE(facts, INTEGRATED) > 0 || free_bytes < facts->memory_bytes / 10 * 9;
    for (size_t bytes = shared ? free_bytes / 4 : free_bytes / 10 * 9;; bytes /= 2) {
        const skerry_status status = sk_buffer_allocate(memory, SK_BUFFER_DEVICE, facts->gpu,
                                                        SK_ROUND_UP(bytes + 1, 4096), NULL);
        if (status != SKERRY_ERROR_MEMORY || bytes < 1 << 20) return status;
    }
}

static skerry_status try_patterns(const sk_queue *queue, unsigned blocks, const sk_buffer *memory,
                                  const sk_buffer *tally, sk_outcome *outcome) {
    sk_pattern_job job = {(uint64_t *)memory->data, memory->size / sizeof(uint64_t), 0,
                          (sk_wrong_words *)tally->data};
    sk_wrong_words wrong = {.first = UINT64_MAX};
    SK_TRY(sk_queue_copy(queue, job.wrong, &wrong, sizeof wrong));
    for (int pass = 0; pass < 2; pass++, job.invert = ~job.invert) {
        SK_TRY(sk_launch(queue, &write_pattern, SK_LAUNCH_PLAIN, blocks, &job));
        SK_TRY(sk_launch(queue, &read_pattern, SK_LAUNCH_PLAIN, blocks, &job));
    }
    SK_TRY(sk_queue_copy(queue, &wrong, job.wrong, sizeof wrong));
    SK_TRY(sk_queue_wait(queue));
    *outcome = (sk_outcome){memory->size, wrong.count, wrong.first * sizeof(uint64_t)};
    return SKERRY_OK;
}

skerry_status sk_run_memory_pattern(const sk_gpu_facts *facts, sk_outcome *outcome) {
    sk_queue queue;
    SK_TRY(sk_gpu_open(&queue, facts->gpu));
    sk_buffer tally, memory = {0};
    skerry_status status =
        sk_buffer_allocate(&tally, SK_BUFFER_DEVICE, facts->gpu, sizeof(sk_wrong_words), NULL);
    if (!status) status = allocate_free_memory(facts, &memory);
    if (!status) status = try_patterns(&queue, grid_blocks(facts), &memory, &tally, outcome);
    sk_buffer_release(&memory);
    sk_buffer_release(&tally);
    return sk_queue_close(&queue, status);
}
