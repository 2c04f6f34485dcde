file(GLOB hosted CONFIGURE_DEPENDS programs/*.c programs/*.cpp programs/*.f90)
file(GLOB bare CONFIGURE_DEPENDS bare/*.c)
weft_node_programs(machine_test_programs SOURCES ${hosted})
weft_node_programs(machine_test_bare_programs SOURCES ${bare} OPTIONS -nostdlib -Wl,--no-relax,--no-warn-rwx-segments)

weft_test(machine weft_test_shell weft_sim)
add_dependencies(test_machine examples machine_test_programs machine_test_bare_programs)
