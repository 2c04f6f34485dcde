file(GLOB bare CONFIGURE_DEPENDS bare/*.c bare/*.cpp)
weft_node_programs(system_test_programs SOURCES ${bare} ../bench/neighbours.c OPTIONS --bare)

weft_test(system weft_test_shell weft_sim)
add_dependencies(test_system system_examples system_test_programs)
