weft_node_programs(accuracy_programs SOURCES generated.c contend.c)

add_test(NAME accuracy
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/accuracy.py --build ${PROJECT_BINARY_DIR} --cases 100 quantum)
