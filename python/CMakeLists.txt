# What a wheel holds besides the Python sources, which pyproject.toml names.
add_library(halocline-python MODULE mpi.c)
target_link_libraries(halocline-python PRIVATE MPI::MPI_C)
add_dependencies(halocline-python halocline-shared halocline)

set_target_properties(halocline halocline-python PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON
  BUILD_WITH_INSTALL_RPATH ON)

# The command is the program itself, so nothing comes between it and a launcher or a signal.
install(TARGETS halocline DESTINATION ${SKBUILD_SCRIPTS_DIR})
install(TARGETS halocline-python DESTINATION halocline)
# As one file, because a wheel cannot hold links.
install(PROGRAMS $<TARGET_FILE:halocline-shared> DESTINATION halocline RENAME libhalocline.so)
