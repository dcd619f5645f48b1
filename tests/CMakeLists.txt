pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# tests/unit/LAYER/test_NAME.c is a program linked to that layer and to the other C files beside it.
# A line "// ranks: 1 4" in it asks for a run on each of those rank counts, and a line
# "// backends: cpu cuda" for a run with each as its argument. Exit status 77 means skipped.
# A line "// wraps: dlopen" has the linker send calls of that function to __wrap_dlopen().
# A line "// links: starving" adds that library, and "// compiler: quick-cc" has that script
# compile the kernels.
function(declared path key fallback result)
  file(STRINGS ${path} line REGEX "^// ${key}: ")
  string(REGEX REPLACE "^// ${key}: " "" words "${line}")
  if(NOT words)
    set(words ${fallback})
  endif()
  separate_arguments(words)
  set(${result} "${words}" PARENT_SCOPE)
endfunction()

# Everything that the tests start loads this, mpiexec and the compiler too, so it is not sanitized.
add_library(preload MODULE preload/mpi_leaks.c preload/napping.c)
target_include_directories(preload PRIVATE ../src)
target_include_directories(preload SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
target_compile_options(preload PRIVATE -fno-sanitize=all)
target_link_options(preload PRIVATE -fno-sanitize=all)
target_link_libraries(preload PRIVATE ${CMAKE_DL_LIBS})

# The command's tests use the same kernels, and so can other build folders.
set(kernel_cache "$ENV{HC_TEST_CACHE}")
if(NOT kernel_cache)
  set(kernel_cache ${PROJECT_BINARY_DIR}/test-cache)
endif()

set(environment
    CMOCKA_TEST_ABORT=1 # otherwise a failure on one rank hangs the others
    HALOCLINE_CACHE=${kernel_cache}
    HWLOC_COMPONENTS=-linuxio,-pci # skips the search for devices
    LD_PRELOAD=$<TARGET_FILE:preload>
    OMP_WAIT_POLICY=passive
    OMPI_ALLOW_RUN_AS_ROOT=1
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_pml=ob1 # skips the search for networks
    OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

# add_program_test(NAME RANKS PROGRAM ARGUMENT...)
function(add_program_test name ranks program)
  set(launcher "")
  if(ranks GREATER 1)
    set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks})
  endif()
  add_test(NAME ${name} COMMAND ${launcher} $<TARGET_FILE:${program}> ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77
                                          ENVIRONMENT "${environment}")
endfunction()

# What all tests of a layer link to, so that the files beside them are compiled once.
function(add_support layer folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/test_[^/]*$")
  if(sources)
    add_library(support_${layer} STATIC ${sources})
    set(scope PUBLIC)
  else()
    add_library(support_${layer} INTERFACE)
    set(scope INTERFACE)
  endif()
  target_include_directories(support_${layer} ${scope} unit)
  target_compile_definitions(support_${layer} ${scope} HC_TEST_FILES="${CMAKE_CURRENT_SOURCE_DIR}/data")
  target_link_libraries(support_${layer} ${scope} hc_${layer} PkgConfig::CMOCKA)
endfunction()

# The linker sends our allocations to this library, which can make them fail.
add_library(starving OBJECT unit/starving/allocations.c unit/starving/starve.c)
target_include_directories(starving PRIVATE unit)
target_link_libraries(starving PUBLIC hc_comm PkgConfig::CMOCKA)
foreach(function malloc calloc realloc reallocarray aligned_alloc posix_memalign strdup strndup
                 asprintf free hc_arena_alloc hc_arena_grow)
  target_link_options(starving INTERFACE LINKER:--wrap=${function})
endforeach()

file(GLOB programs CONFIGURE_DEPENDS unit/*/test_*.c)
foreach(path IN LISTS programs)
  get_filename_component(folder ${path} DIRECTORY)
  get_filename_component(layer ${folder} NAME)
  get_filename_component(program ${path} NAME_WE)
  if(NOT TARGET support_${layer})
    add_support(${layer} ${folder})
  endif()
  add_executable(${program} ${path})
  declared(${path} links "" libraries)
  target_link_libraries(${program} PRIVATE ${libraries} support_${layer})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  declared(${path} wraps "" wrapped)
  list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
  target_link_options(${program} PRIVATE ${wrapped})

  declared(${path} ranks 1 rank_counts)
  declared(${path} backends cpu backends)
  declared(${path} compiler "" compiler)
  foreach(backend IN LISTS backends)
    foreach(ranks IN LISTS rank_counts)
      set(name ${program}.${backend}.${ranks})
      add_program_test(${name} ${ranks} ${program} ${backend})
      if(compiler)
        set_property(TEST ${name} APPEND
                     PROPERTY ENVIRONMENT HALOCLINE_CC=${CMAKE_CURRENT_SOURCE_DIR}/${compiler})
      endif()
    endforeach()
  endforeach()
endforeach()

# Each example checks its own answer.
foreach(example IN LISTS examples)
  get_filename_component(program ${example} NAME_WE)
  foreach(ranks 1 2)
    add_program_test(example_${program}.${ranks} ${ranks} ${program})
  endforeach()
endforeach()
foreach(program jacobi unstructured wave)
  if(TARGET ${program})
    foreach(ranks 1 2 3)
      add_program_test(example_${program}.${ranks} ${ranks} ${program})
    endforeach()
  endif()
endforeach()

add_test(NAME halo_exports
         COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:halocline-halo> -DNM=${CMAKE_NM}
                 -DOBJDUMP=${CMAKE_OBJDUMP} -DHEADER=${PROJECT_SOURCE_DIR}/include/halocline/halo.h
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/unit/libhalo/check_exports.cmake)
