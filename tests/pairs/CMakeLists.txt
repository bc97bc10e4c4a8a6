# This runs wherever labelling's suite does.
skerry_test_program(test_pairs test_pairs.c)
target_link_libraries(test_pairs PRIVATE label_testing)
foreach(isa avx2 portable)
  skerry_test(pairs.${isa} test_pairs SKERRY_ISA=${isa})
endforeach()
skerry_test(pairs.simulated test_pairs SKERRY_TEST_DEVICE=cuda ${SKERRY_SIMULATED}
  SKERRY_TEST_TRIALS=40)
skerry_test(pairs.gpu test_pairs SKERRY_TEST_DEVICE=cuda)
skerry_test_unusual_gpus(pairs test_pairs "" SKERRY_TEST_TRIALS=5)
