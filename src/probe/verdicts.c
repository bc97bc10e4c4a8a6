// The thresholds of the health check, and the likely cause and fix of each fault.
#include "probe/verdicts.h"

#include "core/basics.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Shares of the rated speed. A healthy link reaches 75 to 88%, so one that has lost half its lanes
// or a generation stays under 45%. Healthy memory reaches 70% or more in a copy.
#define LINK_PASS 0.65
#define LINK_WARN 0.50
#define MEMORY_PASS 0.60
#define MEMORY_WARN 0.40

enum { BUSY_PERCENT = 20, MANY_CORRECTED_ERRORS = 1000 };

#define ROOM_FIX "Free some of the GPU's memory and run the check again."
#define NVML_FIX "Install the driver's libnvidia-ml.so.1. A container needs the utility capability."

// Sets the verdict, the fix, and the cause from a format.
#define CONCLUDE(finding, outcome, ...)                                                            \
    ((finding)->verdict = (outcome), sk_set_problem(&(finding)->problem, __VA_ARGS__))

// Adds to what the finding already says.
__attribute__((format(printf, 2, 3))) static void describe(sk_finding *finding, const char *format,
                                                           ...) {
    const size_t used = strlen(finding->detail);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->detail + used, sizeof finding->detail - used, format, arguments);
    va_end(arguments);
}

static void cannot_judge(sk_finding *finding, const sk_gpu_facts *facts, const char *missing) {
    CONCLUDE(finding, SK_WARN,
             facts->nvml.handle ? "Compare with another machine of this kind." : NVML_FIX,
             "this cannot be judged, because %s does not give %s",
             facts->nvml.handle ? "the driver" : "a driver without NVML", missing);
}

sk_finding sk_judge_driver(const sk_gpu_facts *facts) {
    sk_finding finding = {SK_PASS};
    if (facts->nvml.driver_version[0]) describe(&finding, "%s, ", facts->nvml.driver_version);
    describe(&finding, "CUDA %d.%d", facts->cuda_version / 1000, facts->cuda_version % 1000 / 10);
    if (SK_ATTRIBUTE(facts, COMPUTE_MODE) == SK_CU_COMPUTEMODE_PROHIBITED)
        CONCLUDE(&finding, SK_FAIL, "Restore the default mode with nvidia-smi -c 0.",
                 "the GPU's compute mode is Prohibited");
    return finding;
}

sk_finding sk_judge_answers(const sk_outcome *outcome) {
    sk_finding finding = {SK_PASS};
    describe(&finding, "%.0f of %.0f answers are right", (double)(outcome->tested - outcome->wrong),
             (double)outcome->tested);
    if (outcome->wrong)
        CONCLUDE(&finding, SK_FAIL, "Undo any overclocking or undervolting. " SK_HARDWARE_FIX,
                 "the GPU computes wrong results");
    return finding;
}

sk_finding sk_judge_pattern(const sk_gpu_facts *facts, const sk_outcome *outcome) {
    sk_finding finding = {SK_PASS};
    describe(&finding, "%.0f of %.0f MiB tested, %.0f wrong reads",
             (double)outcome->tested / 0x1p20, (double)facts->memory_bytes / 0x1p20,
             (double)outcome->wrong);
    if (outcome->wrong)
        CONCLUDE(&finding, SK_FAIL, "Undo any memory overclocking. " SK_HARDWARE_FIX,
                 "the GPU's memory does not keep what is written, first in the word at offset %.0f",
                 (double)outcome->first_wrong);
    return finding;
}

static sk_verdict grade(double share, double pass, double warn) {
    return share >= pass ? SK_PASS : share >= warn ? SK_WARN : SK_FAIL;
}

// A shared GPU is slow without being faulty.
static void excuse_sharing(sk_finding *finding, const sk_gpu_facts *facts) {
    if (finding->verdict == SK_PASS) return;
    if (facts->nvml.busy_percent >= BUSY_PERCENT)
        CONCLUDE(finding, SK_WARN, "Run the check again when the GPU is idle.",
                 "the GPU was already %d%% busy", facts->nvml.busy_percent);
    else if (facts->nvml.mig > 0)
        CONCLUDE(finding, SK_WARN, "Check the whole card with MIG turned off.",
                 "a MIG instance gets only a part of the card");
}

// An integrated GPU has neither a link nor memory of its own, so its copies need only be right.
static bool excuse_integration(sk_finding *finding, const sk_gpu_facts *facts) {
    const bool integrated = SK_ATTRIBUTE(facts, INTEGRATED) > 0;
    if (integrated) describe(finding, ": an integrated GPU has no rating");
    return integrated;
}

sk_finding sk_judge_link(const sk_gpu_facts *facts, sk_copy_speed up, sk_copy_speed down,
                         sk_pcie_link seen) {
    sk_finding finding = {SK_PASS};
    describe(&finding, "%.1f GB/s to the GPU, %.1f back", up.rate / 1e9, down.rate / 1e9);
    if (excuse_integration(&finding, facts)) return finding;
    if (isnan(facts->link_peak)) {
        cannot_judge(&finding, facts, "the link's rate");
        return finding;
    }
    const sk_pcie_link best = facts->nvml.best;
    const double share = fmin(up.rate, down.rate) / facts->link_peak;
    describe(&finding, ": %.0f%% of PCIe %d x%d", 100 * share, best.generation, best.width);
    if (facts->nvml.card_generation > best.generation)
        describe(&finding, " (the card can do PCIe %d)", facts->nvml.card_generation);

    const sk_verdict verdict = grade(share, LINK_PASS, LINK_WARN);
    if (verdict == SK_PASS) return finding;
    if (up.cramped)
        CONCLUDE(&finding, SK_WARN, ROOM_FIX, "too little memory is free to fill the link");
    else if (sk_pcie_peak(seen) < facts->link_peak)
        CONCLUDE(&finding, verdict,
                 "Reseat the card and any riser, see that the slot does not share its lanes, and "
                 "look at the slot's speed in the firmware settings.",
                 "under load the link runs at PCIe %d x%d, not PCIe %d x%d", seen.generation,
                 seen.width, best.generation, best.width);
    else
        CONCLUDE(&finding, verdict,
                 "Look for a narrower link above the GPU with lspci -vv, stop other transfers, and "
                 "set iommu=pt.",
                 "copies reach only %.0f%% of the link's rate: a switch, the IOMMU or the host's "
                 "memory holds them back",
                 100 * share);
    excuse_sharing(&finding, facts);
    return finding;
}

sk_finding sk_judge_memory_speed(const sk_gpu_facts *facts, const sk_copy_speed *speed) {
    sk_finding finding = {SK_PASS};
    describe(&finding, "%.1f GB/s read plus write", speed->rate / 1e9);
    if (excuse_integration(&finding, facts)) return finding;
    const double share = speed->rate / facts->memory_peak;
    if (speed->cramped) {
        CONCLUDE(&finding, SK_WARN, ROOM_FIX,
                 "too little memory is free to measure beyond the cache");
    } else if (isnan(share)) {
        cannot_judge(&finding, facts, "the memory's clock and bus width");
    } else {
        describe(&finding, ": %.0f%% of %.0f GB/s", 100 * share, facts->memory_peak / 1e9);
        CONCLUDE(&finding, grade(share, MEMORY_PASS, MEMORY_WARN),
                 "Look for locked or reduced clocks with nvidia-smi -q -d CLOCK,PERFORMANCE, and "
                 "for other processes on the GPU.",
                 "the memory reaches only %.0f%% of its rating, usually because its clock is low",
                 100 * share);
        excuse_sharing(&finding, facts);
    }
    return finding;
}

sk_finding sk_judge_ecc(const sk_gpu_facts *facts, const sk_memory_errors *errors) {
    sk_finding finding = {SK_PASS};
    const bool off = SK_ATTRIBUTE(facts, ECC_ENABLED) <= 0;
    const bool counted = errors->corrected >= 0 && errors->uncorrected >= 0;
    if (counted)
        describe(&finding, "%.0f corrected and %.0f uncorrected errors since the driver started",
                 (double)errors->corrected, (double)errors->uncorrected);
    else
        describe(&finding, off ? "the GPU has no ECC, or it is off" : "no error counts");

    if (errors->repair_failed > 0)
        CONCLUDE(&finding, SK_FAIL, "Replace the card.",
                 "a faulty memory row could not be remapped");
    else if (errors->uncorrected > 0)
        CONCLUDE(&finding, SK_FAIL, SK_ECC_FIX,
                 "the memory has had errors that ECC could not correct");
    else if (errors->repair_pending > 0)
        CONCLUDE(&finding, SK_WARN, SK_ECC_FIX, "faulty memory is waiting to be retired");
    else if (errors->corrected >= MANY_CORRECTED_ERRORS)
        CONCLUDE(&finding, SK_WARN, "Watch the count, and replace the card if it keeps rising.",
                 "ECC has corrected many errors, which often comes before a failure");
    else if (!counted && !off)
        cannot_judge(&finding, facts, "the ECC counts");
    return finding;
}

sk_finding sk_judge_throttling(const sk_gpu_facts *facts, int64_t slowdowns) {
    // The most specific of the grave reasons comes first.
    static const struct {
        int bit;
        sk_verdict verdict;
        const char *cause, *fix;
    } reasons[] = {
        {SK_SLOWED_BY_OVERHEATING, SK_FAIL, "the GPU is overheating",
         "See to the fans, the airflow and the heat sink."},
        {SK_SLOWED_BY_POWER_BRAKE, SK_FAIL, "the power supply has pulled the power brake",
         "See to the power cables and the supply's capacity."},
        {SK_SLOWED_BY_HARDWARE, SK_FAIL, "the hardware has cut the clocks, for heat or power",
         "See to the cooling, the power cables and the supply."},
        {SK_SLOWED_BY_WARMTH, SK_WARN, "the GPU is at its temperature limit",
         "Improve the airflow."},
        {SK_SLOWED_BY_POWER_LIMIT, SK_WARN, "the GPU is at its power limit under a light load",
         "Compare the limit with its default in nvidia-smi -q -d POWER."},
    };
    sk_finding finding = {SK_PASS};
    if (slowdowns < 0) {
        describe(&finding, "not known");
        cannot_judge(&finding, facts, "the reasons for its clocks");
        return finding;
    }
    for (size_t i = 0; i < SK_COUNT_OF(reasons) && finding.verdict == SK_PASS; i++)
        if (slowdowns & reasons[i].bit)
            CONCLUDE(&finding, reasons[i].verdict, reasons[i].fix, "%s", reasons[i].cause);
    describe(&finding, finding.verdict ? "the clocks are reduced" : "none");
    return finding;
}
