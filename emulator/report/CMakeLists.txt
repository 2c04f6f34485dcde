find_package(nlohmann_json REQUIRED)
weft_layer(report weft_machine)
target_link_libraries(weft_report PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
add_subdirectory(page)
