# A program that links this has its allocations and thread creations counted, and can fail them.
add_library(watched_system OBJECT system.c)
foreach(function malloc calloc realloc posix_memalign free pthread_create pthread_setspecific)
  target_link_options(watched_system INTERFACE -Wl,--wrap=${function})
endforeach()

skerry_test_program(test_faults main.c attempt.c scenarios.c scenarios_blocks.c scenarios_npp.c
  scenarios_reports.c)
target_compile_definitions(test_faults PRIVATE HEADERS="${PROJECT_SOURCE_DIR}/include/skerry/*.h")
target_link_libraries(test_faults PRIVATE label_testing skerry_npp_objects watched_system)

set(on_gpus SKERRY_TEST_DEVICE=cuda ${SKERRY_SIMULATED})
skerry_test(faults.host test_faults SKERRY_TEST_PLACES=host)
foreach(places gpu staged lists)
  skerry_test(faults.${places} test_faults SKERRY_TEST_PLACES=${places} ${on_gpus}
    SKERRY_SIM=free=1e6)
endforeach()
skerry_test(faults.vgpu test_faults SKERRY_TEST_PLACES=gpu ${on_gpus} "SKERRY_SIM=vgpu free=1e6")
skerry_test(faults.reports test_faults SKERRY_TEST_PLACES=reports ${on_gpus}
  "SKERRY_SIM=${SKERRY_TINY_GPUS} cuda=11080")

skerry_test_program(test_first_call test_first_call.c)
target_link_libraries(test_first_call PRIVATE simulated_driver)
skerry_test(faults.first_call test_first_call ${SKERRY_SIMULATED})
