weft_layer(isa)
# Its files name instructions and their encodings alike.
set_target_properties(weft_isa PROPERTIES UNITY_BUILD OFF)
