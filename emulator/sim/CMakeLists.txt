find_package(Boost REQUIRED CONFIG COMPONENTS fiber context)
find_package(cereal REQUIRED)
find_package(Threads REQUIRED)
weft_layer(sim Boost::fiber Boost::context cereal::cereal Threads::Threads)
