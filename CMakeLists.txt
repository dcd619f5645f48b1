cmake_minimum_required(VERSION 3.18)
project(Halocline VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "stencil and finite-volume PDE solvers for CPUs, GPUs and clusters")

# Another project, or pip, gets the libraries and the command and nothing else.
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
set(standalone OFF)
if(top_level AND NOT SKBUILD)
  set(standalone ON)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
  endif()
endif()

option(HALOCLINE_TESTS "Build the tests (needs cmocka)" ${standalone})
option(HALOCLINE_INSTALL "Add Halocline's files to what is installed" ${standalone})
option(HALOCLINE_PLOTS "Draw summary.png where cairo is found" ON)
option(HALOCLINE_FUZZ "Build the fuzzers, and everything with their sanitizers (needs clang)" OFF)
option(HALOCLINE_WERROR "Treat warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Whatever an including project has set: the linker hides names, and files reuse their static ones.
set(CMAKE_C_VISIBILITY_PRESET default)
set(CMAKE_UNITY_BUILD OFF)

# The host evaluates parts of a model too, so it must round exactly as the kernels do.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno -fopenmp-simd)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wshadow -Wstrict-prototypes
                    $<$<BOOL:${HALOCLINE_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE HC_VERSION="${PROJECT_VERSION}")

find_package(MPI REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
# By name, because a parallel HDF5 would bring its own MPI. The results are cached, so a prefix
# keeps them from those of a project that includes this one.
pkg_search_module(HC_HDF5 REQUIRED IMPORTED_TARGET hdf5-serial>=1.10.7 hdf5>=1.10.7)
if(HC_HDF5_VERSION VERSION_EQUAL 1.12.0)
  unset(HC_HDF5_FOUND CACHE) # so that the next attempt searches again
  message(FATAL_ERROR "HDF5 1.12.0 lacks H5Pset_file_locking(); use 1.12.1 or later")
endif()
pkg_get_variable(xxhash_hint libxxhash includedir)
find_path(XXHASH_INCLUDE_DIR xxhash.h HINTS ${xxhash_hint} REQUIRED)
find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ENV CUDA_HOME /usr/local/cuda
          PATH_SUFFIXES include)
if(HALOCLINE_PLOTS)
  pkg_check_modules(HC_CAIRO IMPORTED_TARGET cairo)
endif()

include(cmake/Layers.cmake)
include(cmake/Libraries.cmake)

# Each folder of src/ is a library that links only to those above it.
hc_layer(base m Threads::Threads ${CMAKE_DL_LIBS})
hc_layer(lang hc_base)
hc_layer(plan hc_lang)
hc_layer(emit hc_plan)
hc_layer(comm hc_base MPI::MPI_C)
hc_layer(device hc_comm OpenMP::OpenMP_C)
hc_layer(mesh hc_base OpenMP::OpenMP_C)
hc_layer(domain hc_mesh)
hc_layer(halo hc_device hc_domain)
hc_layer(libhalo hc_halo)
hc_layer(io hc_comm hc_mesh PkgConfig::HC_HDF5)
hc_layer(sim hc_emit hc_halo hc_io)
hc_layer(run hc_sim)

target_include_directories(hc_base SYSTEM PUBLIC ${XXHASH_INCLUDE_DIR})
hc_embed(hc_base hc_kernel_headers src/base "kernel_*.h")
hc_embed(hc_lang hc_bundled_files models "*.halo")
hc_embed(hc_lang hc_bundled_meshes models "*.msh")
hc_embed(hc_emit hc_emit_templates src/emit/templates "*")
hc_embed(hc_halo hc_exchange_templates src/halo/templates "*")
if(NVTX_INCLUDE_DIR)
  target_include_directories(hc_device SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
  target_compile_definitions(hc_device PRIVATE HC_HAVE_NVTX)
endif()
if(HALOCLINE_PLOTS AND HC_CAIRO_FOUND)
  target_link_libraries(hc_io PUBLIC PkgConfig::HC_CAIRO)
  target_compile_definitions(hc_io PUBLIC HC_HAVE_CAIRO)
endif()

# Each library has a private copy of the layers that it needs, so a program may link to both.
file(GLOB engine_headers CONFIGURE_DEPENDS include/halocline/*.h)
set(halo_header ${PROJECT_SOURCE_DIR}/include/halocline/halo.h)
list(REMOVE_ITEM engine_headers ${halo_header})
hc_shared_library(halocline-shared FILE halocline ALIAS halocline LAYER run
                  HEADERS ${engine_headers})
hc_shared_library(halocline-halo FILE halocline-halo ALIAS halo LAYER libhalo
                  HEADERS ${halo_header})
target_link_libraries(halocline-shared INTERFACE m)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_library(hc_cli OBJECT ${cli_sources})
target_include_directories(hc_cli PUBLIC include)

# The command in the build folder holds the engine, so it works wherever it is copied. The one that
# is installed links to the shared library, which holds cli/ to the public API.
add_executable(halocline)
target_link_libraries(halocline PRIVATE hc_cli hc_run)
add_executable(halocline-installed)
target_link_libraries(halocline-installed PRIVATE hc_cli Halocline::halocline)
set_target_properties(halocline-installed PROPERTIES
  OUTPUT_NAME halocline
  RUNTIME_OUTPUT_DIRECTORY to-install
  BUILD_WITH_INSTALL_RPATH ON)

if(top_level AND SKBUILD) # another project's wheel sets SKBUILD too
  add_subdirectory(python)
elseif(HALOCLINE_INSTALL)
  include(cmake/Install.cmake)
  if(standalone)
    include(cmake/Packages.cmake)
  endif()
endif()

if(standalone OR HALOCLINE_TESTS)
  add_subdirectory(examples)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()

if(HALOCLINE_TESTS)
  enable_testing()
  get_directory_property(examples DIRECTORY examples DEFINITION examples)
  add_subdirectory(tests)

  # Never built. It tells clang-tidy how to read the files that only other builds compile.
  file(GLOB built_elsewhere CONFIGURE_DEPENDS python/*.c tests/fuzz/*.c)
  add_library(hc_lint_only OBJECT EXCLUDE_FROM_ALL ${built_elsewhere})
  target_link_libraries(hc_lint_only PRIVATE hc_run)
endif()

if(HALOCLINE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
