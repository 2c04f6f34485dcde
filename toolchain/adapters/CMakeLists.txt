# What the drivers link ahead of the stock libraries, to fit those to a node and to a signed char.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weft-adapters STATIC ${sources})
target_compile_options(weft-adapters PRIVATE -fsigned-char -fexceptions -frtti -fasynchronous-unwind-tables)

# The adapters and libstdc++ call each other. A linker script says so in a form that survives FindMPI.
file(CONFIGURE OUTPUT ${WEFT_HOME}/libweft-c++.a CONTENT "GROUP(libweft-adapters.a -lstdc++)\n")
