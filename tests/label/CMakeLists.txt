# One suite, which every instruction set, the simulated GPU and a real GPU must pass.
add_library(label_testing STATIC backend.c reference.c trial.c)
target_include_directories(label_testing PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(label_testing PRIVATE PkgConfig::CMOCKA)

foreach(suite cases errors random random_tables)
  skerry_test_program(test_${suite} test_${suite}.c)
  target_link_libraries(test_${suite} PRIVATE label_testing)
  foreach(isa avx512 avx2 portable)
    skerry_test(${suite}.${isa} test_${suite} SKERRY_ISA=${isa})
  endforeach()
  skerry_test(${suite}.simulated test_${suite} SKERRY_TEST_DEVICE=cuda ${SKERRY_SIMULATED})
  skerry_test(${suite}.gpu test_${suite} SKERRY_TEST_DEVICE=cuda)
endforeach()

skerry_test_program(test_blocks test_blocks.c)
target_link_libraries(test_blocks PRIVATE label_testing)
skerry_test(blocks.host test_blocks)
skerry_test(blocks.simulated test_blocks SKERRY_TEST_DEVICE=cuda SKERRY_SIM=gpus=3
  SKERRY_TEST_TRIALS=50 ${SKERRY_SIMULATED})
skerry_test(blocks.gpu test_blocks SKERRY_TEST_DEVICE=cuda)
