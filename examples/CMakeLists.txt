# Builds on its own too, against an installed Halocline:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.18)
project(HaloclineExamples LANGUAGES C)

if(NOT TARGET Halocline::halocline)
  find_package(Halocline REQUIRED)
endif()

file(GLOB examples CONFIGURE_DEPENDS *.c)
foreach(example IN LISTS examples)
  get_filename_component(name ${example} NAME_WE)
  add_executable(${name} ${example})
  target_link_libraries(${name} PRIVATE Halocline::halocline)
endforeach()

add_subdirectory(halo)
