# Each example is one file, and uses only the public header.
file(GLOB examples CONFIGURE_DEPENDS *.c)
foreach(source ${examples})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE skerry m)
endforeach()
