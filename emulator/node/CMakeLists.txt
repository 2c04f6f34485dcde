weft_layer(node weft_cpu weft_network)
