# The C API of device reports, on simulated GPUs.
skerry_test_program(test_probe test_probe.c)
target_link_libraries(test_probe PRIVATE simulated_driver)
skerry_test(probe test_probe ${SKERRY_SIMULATED} "SKERRY_SIM=${SKERRY_TINY_GPUS}")
