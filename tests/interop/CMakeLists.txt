# NPP's functions, on the simulated GPU and a real one.
skerry_test_program(test_npp test_npp.c ${PROJECT_SOURCE_DIR}/compat/npp/npp.c)
target_include_directories(test_npp PRIVATE ${PROJECT_SOURCE_DIR}/compat/npp)
target_link_libraries(test_npp PRIVATE label_testing)
skerry_test(npp.simulated test_npp SKERRY_TEST_DEVICE=cuda ${SKERRY_SIMULATED})
skerry_test(npp.gpu test_npp SKERRY_TEST_DEVICE=cuda)
