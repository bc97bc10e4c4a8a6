# The simulated driver, with every kernel compiled into it as C. It is never installed.
get_property(kernel_sources GLOBAL PROPERTY SKERRY_KERNEL_SOURCES)
set_source_files_properties(${kernel_sources} PROPERTIES
  LANGUAGE C COMPILE_OPTIONS "-xc;-fno-strict-aliasing")
set_source_files_properties(driver.c PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter)

add_library(simulated_driver SHARED driver.c fibers.c ${kernel_sources})
target_include_directories(simulated_driver PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(simulated_driver PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
set_target_properties(simulated_driver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/sim)
