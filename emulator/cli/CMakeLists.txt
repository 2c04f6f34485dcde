find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(weft ${sources})
target_link_libraries(weft PRIVATE weft_debugger weft_report weft_machine CLI11::CLI11)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS WEFT_VERSION="${PROJECT_VERSION}")
set_target_properties(weft PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
