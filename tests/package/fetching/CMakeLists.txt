# A project that fetches Halocline from REPOSITORY, and must get nothing that it did not ask for.
cmake_minimum_required(VERSION 3.18)
project(Fetching LANGUAGES C)

set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_UNITY_BUILD ON)

include(FetchContent)
FetchContent_Declare(Halocline GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
FetchContent_MakeAvailable(Halocline)

if(CMAKE_BUILD_TYPE OR CMAKE_C_STANDARD OR DEFINED HDF5_FOUND OR DEFINED CPACK_GENERATOR)
  message(FATAL_ERROR "Halocline has changed this project's settings")
endif()
get_directory_property(extras DIRECTORY ${halocline_SOURCE_DIR} SUBDIRECTORIES)
if(extras)
  message(FATAL_ERROR "Halocline has added ${extras}")
endif()

unset(CMAKE_C_VISIBILITY_PRESET)
unset(CMAKE_UNITY_BUILD)
add_subdirectory(${halocline_SOURCE_DIR}/examples examples)
