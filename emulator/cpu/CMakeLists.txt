find_package(asmjit REQUIRED)
weft_layer(cpu weft_isa weft_sim)
target_link_libraries(weft_cpu PRIVATE asmjit::asmjit)
