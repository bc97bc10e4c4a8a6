// Judging what the health check observed. Nothing here touches a GPU.
#pragma once

#include "probe/exercise.h"

typedef enum { SK_PASS, SK_WARN, SK_FAIL } sk_verdict;

typedef struct {
    sk_verdict verdict;
    char detail[256];   // what was observed
    sk_problem problem; // unless it passed
} sk_finding;

typedef struct {
    double rate;  // bytes a second; within a device, reads plus writes
    bool cramped; // the free memory allowed only a size that shows the cache or the latency
} sk_copy_speed;

sk_finding sk_judge_driver(const sk_gpu_facts *facts);
sk_finding sk_judge_answers(const sk_outcome *outcome);
sk_finding sk_judge_pattern(const sk_gpu_facts *facts, const sk_outcome *outcome);
// `seen` is the best link that was seen under load.
sk_finding sk_judge_link(const sk_gpu_facts *facts, sk_copy_speed up, sk_copy_speed down,
                         sk_pcie_link seen);
sk_finding sk_judge_memory_speed(const sk_gpu_facts *facts, const sk_copy_speed *speed);
sk_finding sk_judge_ecc(const sk_gpu_facts *facts, const sk_memory_errors *errors);
sk_finding sk_judge_throttling(const sk_gpu_facts *facts, int64_t slowdowns);
