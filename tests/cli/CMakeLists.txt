# The command's tests are in Python. This copy of the program also reports its calls to the library,
# and can truncate a file that it is reading.
if(NOT TARGET skerry_cli)
  return()
endif()
add_executable(skerry_watched truncate_input.c watch_batches.c $<TARGET_OBJECTS:skerry_cli>)
get_target_property(libraries skerry_cli LINK_LIBRARIES)
target_link_libraries(skerry_watched PRIVATE ${libraries})
target_link_options(skerry_watched PRIVATE -Wl,--wrap=skerry_label,--wrap=mmap)
