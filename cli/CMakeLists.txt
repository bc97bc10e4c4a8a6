# The skerry program. It holds its own copy of the library, so it runs from anywhere.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(skerry_cli ${sources})
set_target_properties(skerry_cli PROPERTIES OUTPUT_NAME skerry)
target_include_directories(skerry_cli PRIVATE .)
target_link_libraries(skerry_cli PRIVATE skerry_formats skerry_objects PkgConfig::JANSSON)

if(SKBUILD)
  install(TARGETS skerry_cli DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
  return()
endif()
install(TARGETS skerry_cli COMPONENT cli)

# The program prints its own man page and completion, so they cannot fall behind its options.
if(NOT CMAKE_CROSSCOMPILING)
  set(man_page ${PROJECT_BINARY_DIR}/skerry.1)
  set(completion ${PROJECT_BINARY_DIR}/skerry.bash)
  add_custom_command(TARGET skerry_cli POST_BUILD
    COMMAND skerry_cli --man-page > ${man_page}
    COMMAND skerry_cli --bash-completion > ${completion}
    BYPRODUCTS ${man_page} ${completion})
  install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT cli)
  install(FILES ${completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
    RENAME skerry COMPONENT cli)
endif()
