find_package(Boost REQUIRED CONFIG COMPONENTS fiber context)
find_package(cereal REQUIRED)
find_package(Threads REQUIRED)
weft_layer(sim Boost::fiber Boost::context $<BUILD_INTERFACE:cereal::cereal> Threads::Threads)

# Boost switches stacks in mid-call, which the sanitizer cannot follow. It is told of each switch.
if(WEFT_SANITIZE STREQUAL thread)
  set_source_files_properties(fiber.cpp PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=thread COMPILE_DEFINITIONS WEFT_THREAD_SANITIZER)
endif()
