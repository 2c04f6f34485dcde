weft_layer(host weft_sim)
