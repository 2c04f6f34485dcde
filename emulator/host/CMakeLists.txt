weft_layer(host weft_sim weft_isa)
