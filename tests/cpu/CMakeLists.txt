weft_test(cpu weft_cpu)
