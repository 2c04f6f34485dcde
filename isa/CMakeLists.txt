weft_layer(isa)
