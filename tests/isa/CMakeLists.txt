weft_test(isa weft_isa weft_sim)
