weft_test(examples weft_test_shell)
add_dependencies(test_examples examples machine_test_programs)
target_compile_definitions(test_examples PRIVATE WEFT_SOURCE="${PROJECT_SOURCE_DIR}")
