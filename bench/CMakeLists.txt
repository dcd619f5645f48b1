# Built only on request, as in: cmake --build build --target bench_exchange
option(HALOCLINE_BENCH_PETSC "Compare the exchange with PETSc's, which must use the same MPI" OFF)

add_executable(bench_exchange exchange.c)
target_link_libraries(bench_exchange PRIVATE Halocline::halo MPI::MPI_C)
if(HALOCLINE_BENCH_PETSC)
  pkg_check_modules(PETSC REQUIRED IMPORTED_TARGET PETSc)
  target_link_libraries(bench_exchange PRIVATE PkgConfig::PETSC)
  target_compile_definitions(bench_exchange PRIVATE HC_HAVE_PETSC)
endif()

add_executable(bench_planning planning.c)
target_link_libraries(bench_planning PRIVATE hc_halo)

add_executable(bench_voronoi voronoi.c)
target_link_libraries(bench_voronoi PRIVATE hc_mesh)

add_executable(bench_mesh mesh.c)
target_link_libraries(bench_mesh PRIVATE hc_run)
