# A program links this ahead of NPP, or preloads it.
add_library(skerry_npp SHARED npp.c)
target_link_libraries(skerry_npp PRIVATE skerry Threads::Threads)
# Threads' contexts are destroyed by code in this library, so it must stay loaded.
target_link_options(skerry_npp PRIVATE -Wl,-z,nodelete)
set_target_properties(skerry_npp PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH $ORIGIN)
install(TARGETS skerry_npp EXPORT skerry COMPONENT library)
