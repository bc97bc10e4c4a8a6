// The usual causes of the driver's errors, and their fixes.
#include "device/diagnosis.h"

#include "core/basics.h"
#include "device/driver_api.h"
#include "os/host.h"
#include "os/library.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// What CUDA's runtime returns when there is no driver. Scripts look for it.
enum { RUNTIME_INSUFFICIENT_DRIVER = 35 };

void sk_set_problem(sk_problem *problem, const char *fix, const char *format, ...) {
    *problem = (sk_problem){.fix = fix};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->cause, sizeof problem->cause, format, arguments);
    va_end(arguments);
}

void sk_diagnose_missing_library(sk_problem *problem, const char *reason) {
    sk_set_problem(problem,
                   "Install the NVIDIA driver; the CUDA toolkit is not needed. Start a container "
                   "with --gpus all. Under WSL, install the driver in Windows.",
                   "no NVIDIA driver was found: looked for " SK_CUDA_LIBRARY
                   " on the library path and "
                   "in " SK_WSL_LIBRARIES " (%s)",
                   reason);
    problem->code = RUNTIME_INSUFFICIENT_DRIVER;
    problem->code_text = "CUDA driver version is insufficient for CUDA runtime version";
}

static void diagnose_no_device(sk_problem *problem, const char *path) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible)
        sk_set_problem(problem, "Unset CUDA_VISIBLE_DEVICES, or set it to a GPU that exists.",
                       "the driver sees no GPU, and CUDA_VISIBLE_DEVICES is '%.200s'", visible);
    else if (sk_is_wsl() && !strstr(path, "/wsl/"))
        sk_set_problem(problem, "Remove the Linux driver: WSL uses the one installed in Windows.",
                       "%.300s belongs to a Linux driver, which sees no GPU inside WSL", path);
    else
        sk_set_problem(
            problem,
            "Start a container with --gpus all. Otherwise see that lspci lists the GPU, "
            "that the nvidia kernel module is loaded, and that /dev/nvidia* is readable.",
            "the driver is installed but sees no GPU");
}

// A cause is a format, which may name the library's path.
static const struct {
    unsigned code;
    const char *cause, *fix;
} start_failures[] = {
    {SK_CUDA_ERROR_NOT_INITIALIZED,
     "CUDA cannot start, usually because this process was forked from one that had already "
     "started it",
     "Start workers with spawn or forkserver, or fork before any use of a GPU."},
    {SK_CUDA_ERROR_STUB_LIBRARY, "%.300s is the toolkit's stub library, not a driver",
     "Take the stubs folder out of LD_LIBRARY_PATH, and install the NVIDIA driver if there is "
     "none."},
    {SK_CUDA_ERROR_SYSTEM_NOT_READY,
     "Fabric Manager is stopped, missing or of another version than the driver",
     "Install the Fabric Manager of the driver's exact version, then run "
     "systemctl start nvidia-fabricmanager."},
    {SK_CUDA_ERROR_SYSTEM_DRIVER_MISMATCH,
     "the kernel module and %.300s differ in version, usually after an upgrade",
     "Reboot. If that does not help, reinstall the driver."},
    {SK_CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE,
     "%.300s is a forward-compatibility library, which this GPU does not support",
     "Remove the container's cuda-compat package, or upgrade the host's driver."},
    {SK_CUDA_ERROR_UNKNOWN,
     "the nvidia_uvm module needs reloading, as often after suspend, or its device node is missing",
     "Run rmmod nvidia_uvm and modprobe nvidia_uvm as root, and nvidia-modprobe "
     "-u -c 0 if /dev/nvidia-uvm is missing. A reboot does both."},
};

void sk_diagnose_start(sk_problem *problem, unsigned code, const char *code_text,
                       const char *path) {
    sk_set_problem(problem, "See whether nvidia-smi works, and look for NVRM lines in dmesg.",
                   "the driver did not start");
    for (size_t i = 0; i < SK_COUNT_OF(start_failures); i++)
        if (code == start_failures[i].code)
            sk_set_problem(problem, start_failures[i].fix, start_failures[i].cause, path);
    if (code == SK_CUDA_ERROR_NO_DEVICE) diagnose_no_device(problem, path);
    problem->code = code;
    problem->code_text =
        code == SK_CUDA_ERROR_STUB_LIBRARY ? "CUDA driver is a stub library" : code_text;
    const size_t used = strlen(problem->cause);
    snprintf(problem->cause + used, sizeof problem->cause - used, " (CUDA error %u)", code);
}

static const char *fix_for_fault(skerry_status status, unsigned code) {
    if (status == SKERRY_ERROR_MEMORY)
        return "Stop other programs that hold memory, or ask for a smaller size.";
    if (code == SK_CUDA_ERROR_DEVICE_UNAVAILABLE || code == SK_CUDA_ERROR_INVALID_DEVICE)
        return "Another process may hold the GPU in an exclusive compute mode. Wait for it, or "
               "restore the default mode with nvidia-smi -c 0.";
    if (code == SK_CUDA_ERROR_ECC_UNCORRECTABLE) return SK_ECC_FIX;
    if (code == SK_CUDA_ERROR_NOT_SUPPORTED) return "Upgrade the driver.";
    return SK_HARDWARE_FIX;
}

void sk_diagnose_fault(sk_problem *problem, skerry_status status, unsigned code,
                       const char *code_text) {
    sk_set_problem(problem, fix_for_fault(status, code), "%s", skerry_error_message());
    problem->code = code;
    problem->code_text = code_text;
}
