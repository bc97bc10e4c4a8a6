# NPP's functions, on the simulated GPU and a real one.
skerry_test_program(test_npp test_npp.c)
target_link_libraries(test_npp PRIVATE label_testing skerry_npp_objects)
skerry_test(npp.simulated test_npp SKERRY_TEST_DEVICE=cuda ${SKERRY_SIMULATED})
skerry_test(npp.gpu test_npp SKERRY_TEST_DEVICE=cuda)
skerry_test_unusual_gpus(npp test_npp "")
