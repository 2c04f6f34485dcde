weft_test(router weft_network weft_test_shell)
add_dependencies(test_router weft)
