# These run wherever labelling's suite does.
foreach(suite distance watershed)
  skerry_test_program(test_${suite} test_${suite}.c reference.c)
  target_link_libraries(test_${suite} PRIVATE label_testing)
  foreach(isa avx512 avx2 portable)
    skerry_test(${suite}.${isa} test_${suite} SKERRY_ISA=${isa} SKERRY_TEST_TRIALS=150)
  endforeach()
  skerry_test(${suite}.simulated test_${suite} SKERRY_TEST_DEVICE=cuda ${SKERRY_SIMULATED}
    SKERRY_TEST_TRIALS=60)
  skerry_test(${suite}.gpu test_${suite} SKERRY_TEST_DEVICE=cuda)
  skerry_test_unusual_gpus(${suite} test_${suite} "" SKERRY_TEST_TRIALS=10)
endforeach()
