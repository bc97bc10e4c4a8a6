# This runs wherever labelling's suite does.
skerry_test_program(test_rows test_rows.c)
target_link_libraries(test_rows PRIVATE label_testing)
foreach(isa avx2 portable)
  skerry_test(rows.${isa} test_rows SKERRY_ISA=${isa})
endforeach()
skerry_test(rows.simulated test_rows SKERRY_TEST_DEVICE=cuda ${SKERRY_SIMULATED}
  SKERRY_TEST_TRIALS=40)
skerry_test(rows.gpu test_rows SKERRY_TEST_DEVICE=cuda)
skerry_test_unusual_gpus(rows test_rows "" SKERRY_TEST_TRIALS=5)
