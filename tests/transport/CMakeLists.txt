file(GLOB programs CONFIGURE_DEPENDS programs/*.c)
weft_node_programs(transport_test_programs SOURCES ${programs})

weft_test(transport weft_test_shell weft_sim)
add_dependencies(test_transport examples transport_test_programs)
