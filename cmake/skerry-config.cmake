# Defines skerry::skerry, skerry::skerry_static and skerry::skerry_npp.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/skerry-targets.cmake)
