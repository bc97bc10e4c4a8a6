# The driver and NVML, working on one GPU, and scans and sorts for any kernel to use.
file(GLOB sources CONFIGURE_DEPENDS device/*.c)
target_sources(skerry_objects PRIVATE ${sources})
skerry_add_sized_kernels(sk_device_kernels device/kernels.cu)
