# The C tests. Each folder of them has its own CMakeLists.txt.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_compile_definitions($<$<BOOL:${CMAKE_CROSSCOMPILING}>:EMULATED>)
include_directories(${PROJECT_SOURCE_DIR}/include)

# A cmocka program that may use the library's internal headers and those in tests/sim.
function(skerry_test_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE skerry_objects PkgConfig::CMOCKA)
  target_compile_options(${name} PRIVATE -Wno-unused-parameter)
endfunction()

# Runs a program with the NAME=VALUE settings that follow. It skips by exiting with 77.
function(skerry_test name program)
  add_test(NAME ${name} COMMAND ${program})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "ASAN_OPTIONS=allocator_may_return_null=1;${ARGN}"
    SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

# The setting that makes a program load the simulated driver.
set(SKERRY_SIMULATED LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/sim)
# For SKERRY_SIM: GPUs so small, slow and unrated that checking them takes few calls.
set(SKERRY_TINY_GPUS "free=120000 up=1e-3 down=1e-3 local=1e-3 generation=0 36=0 38=0")

# Runs a program, with the settings that follow, on simulated GPUs of unusual kinds: without memory
# pools, with a small share of the multiprocessors, and integrated. `words` add to SKERRY_SIM.
function(skerry_test_unusual_gpus name program words)
  foreach(model vgpu mps spark)
    skerry_test(${name}.${model} ${program} SKERRY_TEST_DEVICE=cuda ${SKERRY_SIMULATED}
      "SKERRY_SIM=${model} gpus=2 ${words}" ${ARGN})
  endforeach()
endfunction()

# A program of seeded trials, test_NAME.c, which runs wherever labelling's suite does.
function(skerry_trial_suite name)
  skerry_test_program(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE label_testing)
  foreach(isa avx2 portable)
    skerry_test(${name}.${isa} test_${name} SKERRY_ISA=${isa})
  endforeach()
  skerry_test(${name}.simulated test_${name} SKERRY_TEST_DEVICE=cuda ${SKERRY_SIMULATED}
    SKERRY_TEST_TRIALS=40)
  skerry_test(${name}.gpu test_${name} SKERRY_TEST_DEVICE=cuda)
  skerry_test_unusual_gpus(${name} test_${name} "" SKERRY_TEST_TRIALS=5)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder ${folders})
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
