# A program links one of these ahead of NPP, or preloads the shared one.
add_library(skerry_npp_objects OBJECT current_stream.c npp.c)
target_include_directories(skerry_npp_objects PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/include)

add_library(skerry_npp SHARED $<TARGET_OBJECTS:skerry_npp_objects>)
target_link_libraries(skerry_npp PRIVATE skerry Threads::Threads ${CMAKE_DL_LIBS})
# Threads' contexts are destroyed by code in this library, so it must stay loaded.
target_link_options(skerry_npp PRIVATE -Wl,-z,nodelete)
set_target_properties(skerry_npp PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH $ORIGIN)

add_library(skerry_npp_static STATIC $<TARGET_OBJECTS:skerry_npp_objects>)
target_link_libraries(skerry_npp_static PRIVATE skerry_static)
set_target_properties(skerry_npp_static PROPERTIES
  OUTPUT_NAME skerry_npp ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(skerry_npp skerry_npp_static) # they are installed together

install(TARGETS skerry_npp skerry_npp_static EXPORT skerry COMPONENT library)
