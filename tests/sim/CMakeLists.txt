weft_test(sim weft_sim)
