# A project with no C in it, which asks for VERSION of an installed Halocline.
cmake_minimum_required(VERSION 3.18)
project(Finding LANGUAGES CXX)

find_package(Halocline ${VERSION} REQUIRED)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

add_executable(both both.cpp)
target_compile_options(both PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(both PRIVATE Halocline::halocline Halocline::halo MPI::MPI_CXX)
