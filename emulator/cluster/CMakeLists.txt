# Loading an MPI library takes longer than a small run, so this is a module that weft opens only
# under mpirun.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(MPI_FOUND)
  add_library(weft_mpi_exchange MODULE mpi_exchange.cpp)
  target_include_directories(weft_mpi_exchange PRIVATE ${PROJECT_SOURCE_DIR}/emulator)
  target_link_libraries(weft_mpi_exchange PRIVATE MPI::MPI_CXX)
  set_target_properties(weft_mpi_exchange PROPERTIES PREFIX "" OUTPUT_NAME mpi-exchange
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/weft)
  add_dependencies(weft weft_mpi_exchange)
endif()
