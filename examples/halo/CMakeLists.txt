find_package(MPI REQUIRED COMPONENTS C)

foreach(name jacobi unstructured)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE Halocline::halo MPI::MPI_C m)
endforeach()

# Looking for a CUDA compiler takes seconds, which a plain build of Halocline is spared.
if(HALOCLINE_TESTS OR CMAKE_PROJECT_NAME STREQUAL "HaloclineExamples")
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  add_executable(wave wave.cu)
  target_link_libraries(wave PRIVATE Halocline::halo MPI::MPI_C)
  # The project's options are for a C compiler, and MPI's old C++ classes would need their library.
  set_target_properties(wave PROPERTIES COMPILE_OPTIONS "")
  target_compile_definitions(wave PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()
