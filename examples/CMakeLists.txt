# Each example is one file, and uses only the public header. This folder also builds on its own,
# against an installed Skerry.
cmake_minimum_required(VERSION 3.22)
project(skerry_examples C)

if(PROJECT_IS_TOP_LEVEL)
  find_package(skerry REQUIRED)
else()
  add_library(skerry::skerry ALIAS skerry)
endif()

# Examples that call CUDA's runtime themselves need the toolkit.
if(NOT CMAKE_CROSSCOMPILING)
  find_package(CUDAToolkit QUIET)
endif()

file(GLOB examples CONFIGURE_DEPENDS *.c)
foreach(source ${examples})
  cmake_path(GET source STEM name)
  file(STRINGS ${source} needs_cuda REGEX "include <cuda_runtime")
  if(NOT needs_cuda)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE skerry::skerry m)
  elseif(TARGET CUDA::cudart)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE skerry::skerry CUDA::cudart)
  endif()
endforeach()
