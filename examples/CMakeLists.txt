file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp *.f90)
weft_node_programs(examples SOURCES ${sources})
add_subdirectory(system)
