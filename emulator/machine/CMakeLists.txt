find_package(yaml-cpp REQUIRED)
find_library(ELF_LIBRARY elf REQUIRED)
weft_layer(machine weft_node weft_host)
target_link_libraries(weft_machine PRIVATE ${YAML_CPP_LIBRARIES} ${ELF_LIBRARY})
