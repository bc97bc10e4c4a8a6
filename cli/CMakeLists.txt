# The skerry program. It holds its own copy of the library, so it runs from anywhere.
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_executable(skerry_cli main.c command.c)
set_target_properties(skerry_cli PROPERTIES OUTPUT_NAME skerry)
target_include_directories(skerry_cli PRIVATE .)
target_link_libraries(skerry_cli PRIVATE skerry_objects PkgConfig::JANSSON)
add_subdirectory(images)
add_subdirectory(devices)
