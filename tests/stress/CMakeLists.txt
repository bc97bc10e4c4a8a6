# Random calls on a GPU against the CPU. CONTRIBUTING.md says how to run it at length.
skerry_test_program(test_stress main.c call.c case.c worker.c)
target_link_libraries(test_stress PRIVATE label_testing watched_system)
skerry_test(stress.simulated test_stress SKERRY_TEST_TRIALS=120 ${SKERRY_SIMULATED})
skerry_test(stress.gpu test_stress SKERRY_TEST_TRIALS=4000)
skerry_test_unusual_gpus(stress test_stress "" SKERRY_TEST_TRIALS=60)
