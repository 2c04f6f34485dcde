# A user's project.
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES C CXX Fortran)

find_package(MPI 3.1 REQUIRED)
if(NOT MPI_Fortran_HAVE_F77_HEADER OR NOT MPI_Fortran_HAVE_F90_MODULE)
  message(FATAL_ERROR "mpif.h or the module was not found")
endif()

add_executable(in_c ${PROGRAMS}/point_to_point.c)
target_link_libraries(in_c MPI::MPI_C)
add_executable(in_cxx ${PROGRAMS}/collectives.cpp)
target_compile_features(in_cxx PRIVATE cxx_std_20)
target_link_libraries(in_cxx MPI::MPI_CXX)
add_executable(in_fortran ${PROGRAMS}/module.f90)
target_link_libraries(in_fortran MPI::MPI_Fortran)
