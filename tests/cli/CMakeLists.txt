weft_node_programs(cli_test_programs SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/programs/endless.c)

weft_test(cli weft_test_shell weft_sim)
add_dependencies(test_cli examples cli_test_programs)
