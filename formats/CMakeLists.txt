# The file formats, as a library of their own.
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
# Debian's CMake package for libnifti names files that it does not ship.
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_library(NIFTI_LIBRARY nifti2 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(skerry_formats STATIC ${sources})
target_include_directories(skerry_formats PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_include_directories(skerry_formats SYSTEM PRIVATE ${NIFTI_INCLUDE_DIR})
target_link_libraries(skerry_formats PRIVATE
  JPEG::JPEG PNG::PNG TIFF::TIFF ZLIB::ZLIB ${NIFTI_LIBRARY} PkgConfig::JANSSON Threads::Threads m)
