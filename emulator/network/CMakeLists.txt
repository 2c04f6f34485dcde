weft_layer(network weft_sim)
