# Scheduled work on each instruction set, on simulated GPUs of unequal speed, and on a real GPU.
skerry_test_program(test_schedule
  main.c helpers.c labelling.c memory.c products.c sums.c tasks.c)
target_link_libraries(test_schedule PRIVATE label_testing)
foreach(isa avx512 avx2 portable)
  skerry_test(schedule.${isa} test_schedule SKERRY_ISA=${isa})
endforeach()
foreach(gpus 2 3 8)
  skerry_test(schedule.simulated_${gpus} test_schedule
    SKERRY_TEST_DEVICE=cuda ${SKERRY_SIMULATED} "SKERRY_SIM=gpus=${gpus} lag=100 free=64e6")
endforeach()
skerry_test(schedule.gpu test_schedule SKERRY_TEST_DEVICE=cuda)
skerry_test_unusual_gpus(schedule test_schedule "lag=100 free=64e6")
