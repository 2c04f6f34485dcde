find_package(Boost REQUIRED CONFIG COMPONENTS fiber context)
find_package(Threads REQUIRED)
weft_layer(sim Boost::fiber Boost::context Threads::Threads)
