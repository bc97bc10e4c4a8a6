# The simulated driver, with every kernel compiled into it as C, and its NVML. Neither is installed.
get_property(kernel_sources GLOBAL PROPERTY SKERRY_KERNEL_SOURCES)
set_source_files_properties(${kernel_sources} PROPERTIES
  LANGUAGE C COMPILE_OPTIONS "-xc;-fno-strict-aliasing;-ffp-contract=off")
set(driver_sources capture.c contexts.c driver.c memory.c pools.c streams.c)
set_source_files_properties(${driver_sources} nvml.c PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter)

add_library(simulated_driver SHARED ${driver_sources} fibers.c machine.c ${kernel_sources})
target_include_directories(simulated_driver PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(simulated_driver PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
set_target_properties(simulated_driver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/sim)
if(SKERRY_SANITIZE MATCHES thread)
  # ThreadSanitizer cannot follow the fibers. It still sees the driver's lock and its copies.
  target_compile_options(simulated_driver PRIVATE -fno-sanitize=thread)
endif()

add_library(simulated_nvml SHARED nvml.c)
target_link_libraries(simulated_nvml PRIVATE simulated_driver)
set_target_properties(simulated_nvml PROPERTIES
  OUTPUT_NAME nvidia-ml SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/sim)
