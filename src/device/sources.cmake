# The driver and NVML, and working on one GPU.
target_sources(skerry_objects PRIVATE
  device/buffer.c device/diagnosis.c device/driver.c device/facts.c device/gpu.c device/host.c
  device/launch.c device/mailbox.c device/memory.c device/memory_pool.c device/pinned.c
  device/pointers.c device/state.c device/nvml.c device/selection.c device/stream.c)
