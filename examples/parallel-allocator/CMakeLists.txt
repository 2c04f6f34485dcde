# The allocators are the emulator's own source files, compiled for a node.
set(allocation ${PROJECT_SOURCE_DIR}/emulator/allocation)
file(GLOB parts CONFIGURE_DEPENDS divided_*.cpp team.cpp ${allocation}/strategies/*.cpp ${allocation}/load.cpp)
foreach(part ${parts})
  get_filename_component(name ${part} NAME_WLE)
  add_custom_command(OUTPUT ${name}.o
    COMMAND ${PROJECT_BINARY_DIR}/bin/weft-c++ -std=c++20 -O2 -Wall -Wextra -Wconversion
            $<$<BOOL:${WEFT_WERROR}>:-Werror> -I${PROJECT_SOURCE_DIR}/emulator -MD -c ${part} -o ${name}.o
    DEPENDS ${part} DEPFILE ${name}.d COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND objects ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
endforeach()
weft_node_programs(parallel_allocator SOURCES parallel-allocator.cpp
                   OPTIONS -I${PROJECT_SOURCE_DIR}/emulator ${objects})
add_custom_command(OUTPUT parallel-allocator APPEND DEPENDS ${objects})
