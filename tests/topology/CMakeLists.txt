weft_test(topology weft_network)
