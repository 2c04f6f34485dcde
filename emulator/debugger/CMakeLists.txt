weft_layer(debugger weft_machine)
# GCC 12 misses that a BusTap takes its own address back when it ends.
target_compile_options(weft_debugger PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-pointer>)

# The log takes the names of the device registers from the header that defines them.
set(devices ${PROJECT_SOURCE_DIR}/isa/devices.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${devices})
file(READ ${devices} text)
string(REGEX MATCH "enum weft_register {[^}]*}" text "${text}")
string(REGEX MATCHALL "\n  WEFT_[A-Z0-9_]+" names "${text}")
list(TRANSFORM names REPLACE "\n  WEFT_(.*)" "{WEFT_\\1, \"\\1\"},")
list(JOIN names "\n" names)
file(CONFIGURE OUTPUT register_names.inc CONTENT "${names}\n")
target_include_directories(weft_debugger PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
