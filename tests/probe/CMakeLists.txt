skerry_test_program(test_probe test_probe.c)
target_link_libraries(test_probe PRIVATE simulated_driver)
target_link_options(test_probe PRIVATE -Wl,--wrap=calloc)
skerry_test(probe test_probe ${SKERRY_SIMULATED})
