target_sources(skerry_objects PRIVATE device/driver.c device/gpu.c device/launch.c)
