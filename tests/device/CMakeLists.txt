# Our declarations are held against NVIDIA's headers wherever those are installed.
set(hints /usr/local/cuda/include)
if(SKERRY_HAS_KERNELS)
  file(REAL_PATH ${SKERRY_NVCC} nvcc)
  cmake_path(GET nvcc PARENT_PATH toolkit_programs)
  list(PREPEND hints ${toolkit_programs}/../include)
endif()

function(skerry_header_test name header folder_variable)
  find_path(${folder_variable} ${header} HINTS ${hints})
  if(${folder_variable})
    skerry_test_program(test_${name} test_${name}.c)
    target_include_directories(test_${name} SYSTEM PRIVATE ${${folder_variable}})
    skerry_test(${name} test_${name})
  else()
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "${header} is not installed")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "not installed")
  endif()
endfunction()

skerry_header_test(driver_api cuda.h CUDA_HEADERS)
skerry_header_test(nvml_api nvml.h NVML_HEADERS)

skerry_test_program(test_device_layer test_device_layer.c)
skerry_test(device_layer test_device_layer ${SKERRY_SIMULATED})

foreach(suite contexts kept_memory)
  skerry_test_program(test_${suite} test_${suite}.c)
  target_link_libraries(test_${suite} PRIVATE label_testing)
  skerry_test(${suite}.simulated test_${suite} SKERRY_TEST_DEVICE=cuda ${SKERRY_SIMULATED}
    "SKERRY_SIM=mps free=4e9")
  skerry_test(${suite}.gpu test_${suite} SKERRY_TEST_DEVICE=cuda)
endforeach()
skerry_test(contexts.vgpu test_contexts SKERRY_TEST_DEVICE=cuda ${SKERRY_SIMULATED}
  "SKERRY_SIM=mps vgpu")
