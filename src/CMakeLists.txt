# The library. Each folder lists its own files in sources.cmake.
add_library(skerry_objects OBJECT)
target_include_directories(skerry_objects PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_link_libraries(skerry_objects PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)

file(GLOB folders CONFIGURE_DEPENDS */sources.cmake)
foreach(folder ${folders})
  include(${folder})
endforeach()

add_library(skerry SHARED)
target_link_libraries(skerry PUBLIC skerry_objects)
set_target_properties(skerry PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
