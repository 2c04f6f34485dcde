cmake_minimum_required(VERSION 3.22)
project(weft VERSION 0.1.0 LANGUAGES CXX)

option(WEFT_TESTS "Build the tests" ON)
option(WEFT_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wconversion $<$<BOOL:${WEFT_WERROR}>:-Werror>)

find_package(fmt REQUIRED)

# One static library a folder, from every source file below it. Each names the layers that it may
# use, so an include that points upwards fails to link.
function(weft_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(weft_${name} STATIC ${sources})
  target_include_directories(weft_${name} PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/emulator)
  target_link_libraries(weft_${name} PUBLIC fmt::fmt ${ARGN})
endfunction()

add_subdirectory(isa)
add_subdirectory(emulator)

if(WEFT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
