# What `cpack` makes of the installed files: an archive, and a .deb where there is dpkg.
set(CPACK_PACKAGE_NAME halocline)
set(CPACK_PACKAGE_VENDOR "The Halocline developers")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
string(TOLOWER halocline-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}
       CPACK_PACKAGE_FILE_NAME)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_GENERATOR TGZ)
find_program(HALOCLINE_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(HALOCLINE_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"Halocline compiles whole-array equations at run time for CPUs or NVIDIA GPUs,
and splits the grid or mesh over threads, GPUs and MPI ranks. The package
holds the command, the C libraries with their headers, and the manual.")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS fonts-dejavu-core)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/packaging/DebianLayout.cmake)

# dpkg finds the libraries. CPU runs also call a C compiler, and runs on several ranks a launcher.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc | clang, libc6-dev")
if(MPI_C_LIBRARIES MATCHES "mpich")
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", mpich")
elseif(MPI_C_LIBRARIES MATCHES "openmpi")
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", openmpi-bin")
endif()

include(CPack)
