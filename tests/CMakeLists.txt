find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(weft_test_main OBJECT support/main.cpp)
target_include_directories(weft_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft_test_main PUBLIC Catch2::Catch2 rapidcheck fmt::fmt)
target_compile_options(weft_test_main PRIVATE -O0)

# One test program a folder, from the source files directly in it. Test code is not optimised:
# it compiles three times as fast, and the work is done in the libraries.
function(weft_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_compile_options(test_${name} PRIVATE -O0)
  target_link_libraries(test_${name} PRIVATE weft_test_main ${ARGN})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 900)
endfunction()

# For tests that run weft's commands as a user would.
find_package(nlohmann_json REQUIRED)
add_library(weft_test_shell STATIC support/shell.cpp)
target_include_directories(weft_test_shell PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft_test_shell PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(weft_test_shell PRIVATE -O0)
target_compile_definitions(weft_test_shell PRIVATE WEFT_BUILD="${PROJECT_BINARY_DIR}" WEFT_SOURCE="${PROJECT_SOURCE_DIR}")
add_dependencies(weft_test_shell weft toolchain)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
