weft_layer(node weft_allocation weft_cpu weft_network)
