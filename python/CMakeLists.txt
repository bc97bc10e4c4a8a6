# The extension module. The build folder gets an importable copy of the package in python/.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB sources CONFIGURE_DEPENDS ext/*.c)
# The command's rules for a picture's samples, which need the library of no file format.
set(rules colours elements failure files hidden mapping meaning photograph picture reading scaling
  stored)
list(TRANSFORM rules REPLACE ".+" "${PROJECT_SOURCE_DIR}/formats/\\0.c")
Python_add_library(skerry_python MODULE ${sources} ${rules})
target_include_directories(skerry_python PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(skerry_python PRIVATE Py_LIMITED_API=0x030b0000)
target_compile_options(skerry_python PRIVATE -Wno-unused-parameter)
target_link_libraries(skerry_python PRIVATE skerry_objects)
set(package ${CMAKE_CURRENT_BINARY_DIR}/skerry)
set_target_properties(skerry_python PROPERTIES
  OUTPUT_NAME _native SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package})
install(TARGETS skerry_python DESTINATION skerry COMPONENT python)

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/skerry skerry/*.py)
foreach(module ${modules})
  configure_file(skerry/${module} ${package}/${module} COPYONLY)
endforeach()
