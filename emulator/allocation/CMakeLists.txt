weft_layer(allocation weft_sim)
# The bit-parallel search counts the bits of every word that it looks at.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  target_compile_options(weft_allocation PRIVATE -mpopcnt)
endif()
