# libFuzzer targets for the file readers. CONTRIBUTING.md says how to run them. Other builds
# only compile them.
if(NOT TARGET skerry_formats)
  return()
endif()

add_library(fuzz_harness OBJECT harness.c)
target_link_libraries(fuzz_harness PUBLIC skerry_formats)

foreach(format jpeg nifti npy png pnm raw tiff)
  set(source fuzz_with_header.c)
  if(format STREQUAL raw)
    set(source fuzz_raw.c)
  endif()
  if(SKERRY_SANITIZE MATCHES fuzzer-no-link)
    add_executable(fuzz_${format} ${source})
    target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${format} OBJECT ${source})
  endif()
  target_compile_definitions(fuzz_${format} PRIVATE MATCHES=is_${format} READ=read_${format})
  target_link_libraries(fuzz_${format} PRIVATE fuzz_harness skerry_objects)
endforeach()
