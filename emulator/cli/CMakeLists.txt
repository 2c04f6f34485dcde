find_package(CLI11 REQUIRED)
weft_layer(cli weft_debugger weft_report weft_machine)
target_link_libraries(weft_cli PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS WEFT_VERSION="${PROJECT_VERSION}")
