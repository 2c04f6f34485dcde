# find_package(weft) gives the target weft::emulator.
include(CMakeFindDependencyMacro)
find_dependency(asmjit)
find_dependency(Boost CONFIG COMPONENTS fiber context)
find_dependency(fmt)
find_dependency(Threads)
find_dependency(yaml-cpp)
include("${CMAKE_CURRENT_LIST_DIR}/weft-targets.cmake")
