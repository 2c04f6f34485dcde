add_subdirectory(sim)
add_subdirectory(cpu)
add_subdirectory(network)
