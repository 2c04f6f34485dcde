weft_layer(cpu weft_isa weft_sim)
