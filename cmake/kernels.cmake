# Compiles CUDA kernels to fat binaries and embeds them in the library.

option(SKERRY_KERNELS "Compile the GPU kernels if nvcc is found" ON)
set(SKERRY_ARCHITECTURES "" CACHE STRING
  "GPU architectures such as 75;90. By default, the first of each generation that nvcc supports")

if(SKERRY_KERNELS)
  find_program(SKERRY_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
    PATH_SUFFIXES bin)
endif()

if(SKERRY_KERNELS AND SKERRY_NVCC)
  set(SKERRY_HAS_KERNELS ON)
  set(architectures ${SKERRY_ARCHITECTURES})
  if(NOT architectures)
    # Machine code also runs on the later GPUs of its generation.
    execute_process(COMMAND ${SKERRY_NVCC} --list-gpu-code OUTPUT_VARIABLE supported
      COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "[0-9]+" supported "${supported}")
    list(SORT supported COMPARE NATURAL)
    set(last_generation 4)
    foreach(architecture ${supported})
      math(EXPR generation "${architecture} / 10")
      if(generation GREATER last_generation)
        list(APPEND architectures ${architecture})
        set(last_generation ${generation})
      endif()
    endforeach()
    # Jetson's GPUs are the exception: they run only machine code of their own.
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)")
      foreach(architecture 72 87 101)
        if(architecture IN_LIST supported)
          list(APPEND architectures ${architecture})
        endif()
      endforeach()
    endif()
  endif()
  message(STATUS "GPU kernels: ${architectures}, by ${SKERRY_NVCC}")

  # The driver can compile the oldest architecture's PTX for any later GPU.
  list(GET architectures 0 oldest)
  set(SKERRY_NVCC_FLAGS -gencode=arch=compute_${oldest},code=compute_${oldest}
    --fmad=false -Wno-deprecated-gpu-targets -Xfatbin=-compress-all --threads=0)
  foreach(architecture ${architectures})
    list(APPEND SKERRY_NVCC_FLAGS -gencode=arch=compute_${architecture},code=sm_${architecture})
  endforeach()
  if(SKERRY_WERROR)
    list(APPEND SKERRY_NVCC_FLAGS --Werror=all-warnings)
  endif()
else()
  message(STATUS "GPU kernels: left out, because nvcc was not found or SKERRY_KERNELS is off")
endif()

# Defines the sk_module `symbol` from `source`, a path relative to the caller's folder.
function(skerry_add_kernels symbol source)
  cmake_path(ABSOLUTE_PATH source)
  set_property(GLOBAL APPEND PROPERTY SKERRY_KERNEL_SOURCES ${source})
  set(definition ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.fatbin)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/module.c.in ${definition})
  target_sources(skerry_objects PRIVATE ${definition})
  if(SKERRY_HAS_KERNELS)
    add_custom_command(OUTPUT ${fatbin} DEPENDS ${source} DEPFILE ${fatbin}.d
      COMMAND ${SKERRY_NVCC} -fatbin ${SKERRY_NVCC_FLAGS} -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include
              -MD -MF ${fatbin}.d ${source} -o ${fatbin}
      COMMENT "Compiling the kernels of ${symbol}")
    set_source_files_properties(${definition} PROPERTIES OBJECT_DEPENDS ${fatbin})
  endif()
endfunction()
