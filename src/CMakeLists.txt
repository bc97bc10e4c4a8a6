# The library. A folder whose files are compiled in several forms lists them in sources.cmake.
add_library(skerry_objects OBJECT)
target_include_directories(skerry_objects PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_link_libraries(skerry_objects PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)

foreach(folder os core device schedule image table blocks interop probe)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  target_sources(skerry_objects PRIVATE ${sources})
endforeach()
set_source_files_properties(table/table.c PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
skerry_add_sized_kernels(sk_device_kernels device/kernels.cu)
skerry_add_kernels(sk_block_kernels blocks/kernels.cu)
skerry_add_kernels(sk_probe_kernels probe/kernels.cu)

file(GLOB folders CONFIGURE_DEPENDS */sources.cmake)
foreach(folder ${folders})
  include(${folder})
endforeach()

add_library(skerry SHARED $<TARGET_OBJECTS:skerry_objects>)
set_target_properties(skerry PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# The static library is one object, so that its internal symbols can be made local too.
set(whole ${CMAKE_CURRENT_BINARY_DIR}/skerry.o)
add_custom_command(OUTPUT ${whole} DEPENDS skerry_objects $<TARGET_OBJECTS:skerry_objects>
  COMMAND ${CMAKE_LINKER} -r $<TARGET_OBJECTS:skerry_objects> -o ${whole}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${whole}
  COMMAND_EXPAND_LISTS COMMENT "Joining the static library's objects")
add_library(skerry_static STATIC ${whole})
set_target_properties(skerry_static PROPERTIES
  OUTPUT_NAME skerry LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

foreach(library skerry skerry_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
endforeach()
