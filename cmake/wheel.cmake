# A build for pip includes the skerry program where the libraries for its file formats are there.
# The Python package needs none of them, so it does not fail for their lack.
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(FORMATS QUIET jansson libjpeg libpng libtiff-4 zlib)
endif()
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti)
if(SKERRY_CLI AND NOT (FORMATS_FOUND AND NIFTI_INCLUDE_DIR))
  message(WARNING "The skerry program is left out. `scripts/install-packages build` adds what it needs.")
  set(SKERRY_CLI OFF)
endif()
