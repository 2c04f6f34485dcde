# What the drivers link ahead of the stock libraries, to fit those to a node and to a signed char.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weft-adapters STATIC ${sources})
target_compile_options(weft-adapters PRIVATE -fsigned-char -fexceptions -frtti -fasynchronous-unwind-tables)
