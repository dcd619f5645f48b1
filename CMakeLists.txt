cmake_minimum_required(VERSION 3.18)
project(Halocline VERSION 0.1.0 LANGUAGES C)

option(HALOCLINE_TESTS "Build the tests (needs cmocka)" ON)
option(HALOCLINE_PLOTS "Draw summary.png where cairo is found" ON)
option(HALOCLINE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The host evaluates parts of a model too, so it must round exactly as the kernels do.
add_compile_options(-ffp-contract=off -fno-math-errno -fopenmp-simd -Wall -Wextra -Wno-missing-field-initializers -Wshadow -Wstrict-prototypes
                    $<$<BOOL:${HALOCLINE_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE HC_VERSION="${PROJECT_VERSION}")

find_package(MPI REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
# By name, because a parallel HDF5 would bring its own MPI.
pkg_search_module(HDF5 REQUIRED IMPORTED_TARGET hdf5-serial hdf5)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(HALOCLINE_PLOTS)
  pkg_check_modules(CAIRO IMPORTED_TARGET cairo)
endif()

include(cmake/Layers.cmake)

# Each folder of src/ is a library that links only to those above it.
hc_layer(base m ${CMAKE_DL_LIBS})
hc_layer(lang hc_base)
hc_layer(plan hc_lang)
hc_layer(emit hc_plan)
hc_layer(comm hc_base MPI::MPI_C)
hc_layer(device hc_comm OpenMP::OpenMP_C)
hc_layer(mesh hc_base OpenMP::OpenMP_C)
hc_layer(domain hc_mesh)
hc_layer(halo hc_device hc_domain)
hc_layer(libhalo hc_halo)
hc_layer(io hc_comm hc_mesh PkgConfig::HDF5)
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
if(HALOCLINE_PLOTS AND CAIRO_FOUND)
  target_link_libraries(hc_io PUBLIC PkgConfig::CAIRO)
  target_compile_definitions(hc_io PUBLIC HC_HAVE_CAIRO)
endif()

# What programs link to: the public headers and nothing of src/.
add_library(halocline_api INTERFACE)
target_include_directories(halocline_api INTERFACE include)
target_link_libraries(halocline_api INTERFACE $<LINK_ONLY:hc_run>)
add_library(Halocline::halocline ALIAS halocline_api)

# The exchange alone, which exports nothing but halo.h.
set(halo_exports ${PROJECT_SOURCE_DIR}/src/libhalo/exports.map)
add_library(halocline-halo SHARED $<TARGET_OBJECTS:hc_libhalo>)
target_include_directories(halocline-halo INTERFACE include)
target_link_libraries(halocline-halo PRIVATE hc_halo)
target_link_options(halocline-halo PRIVATE LINKER:--version-script=${halo_exports} LINKER:--no-undefined)
set_target_properties(halocline-halo PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                                LINK_DEPENDS ${halo_exports})
add_library(Halocline::halo ALIAS halocline-halo)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(halocline ${cli_sources})
target_link_libraries(halocline PRIVATE Halocline::halocline)

file(GLOB examples CONFIGURE_DEPENDS examples/*.c)
foreach(example IN LISTS examples)
  get_filename_component(name ${example} NAME_WE)
  add_executable(${name} ${example})
  target_link_libraries(${name} PRIVATE Halocline::halocline)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY examples)
endforeach()
add_subdirectory(examples/halo)

if(HALOCLINE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

add_subdirectory(bench EXCLUDE_FROM_ALL)
