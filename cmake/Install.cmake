# What `cmake --install` puts under the prefix. No file records it, so the tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(runtime COMPONENT Halocline_Runtime)
set(development COMPONENT Halocline_Development)
set(generated ${PROJECT_BINARY_DIR}/to-install)
set(share ${CMAKE_INSTALL_DATADIR})

# The command and the libraries.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(halocline-installed PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
install(TARGETS halocline-installed ${runtime})
install(TARGETS halocline-shared halocline-halo EXPORT HaloclineTargets
        LIBRARY ${runtime} NAMELINK_COMPONENT Halocline_Development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/halocline TYPE INCLUDE ${development})

# find_package(Halocline). Before 1.0, a new minor version may change the API.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Halocline)
string(REGEX REPLACE "mpicc([^/]*)$" "mpicxx\\1" mpi_cxx_compiler "${MPI_C_COMPILER}")
configure_file(packaging/HaloclineConfig.cmake.in ${generated}/HaloclineConfig.cmake @ONLY)
write_basic_package_version_file(${generated}/HaloclineConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
install(EXPORT HaloclineTargets NAMESPACE Halocline:: DESTINATION ${package_folder} ${development})
install(FILES ${generated}/HaloclineConfig.cmake ${generated}/HaloclineConfigVersion.cmake
        DESTINATION ${package_folder} ${development})

function(hc_install_pkg_config name description)
  file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(packaging/library.pc.in ${generated}/${name}.pc @ONLY)
  install(FILES ${generated}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
          ${development})
endfunction()
hc_install_pkg_config(halocline "${PROJECT_DESCRIPTION}")
hc_install_pkg_config(halocline-halo "ghost exchange for grids and meshes, on CPUs and GPUs")

# These lie as in the sources, so that the manual's links to them hold.
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/halocline ${runtime})
install(DIRECTORY docs editors models DESTINATION ${share}/halocline ${runtime})
install(DIRECTORY examples DESTINATION ${share}/halocline ${development}
        PATTERN __pycache__ EXCLUDE)
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_DATADIR}/halocline/include
     ${CMAKE_INSTALL_FULL_INCLUDEDIR}/halocline)
file(MAKE_DIRECTORY ${generated}/links/include)
file(CREATE_LINK ${to_headers} ${generated}/links/include/halocline SYMBOLIC)
install(DIRECTORY ${generated}/links/include DESTINATION ${share}/halocline ${development})

install(PROGRAMS packaging/completion/candidates DESTINATION ${share}/halocline ${runtime})
install(FILES packaging/completion/halocline.bash DESTINATION ${share}/bash-completion/completions
        RENAME halocline ${runtime})
install(FILES packaging/completion/halocline.zsh DESTINATION ${share}/zsh/site-functions
        RENAME _halocline ${runtime})

# The man page takes running the command.
if(NOT CMAKE_CROSSCOMPILING)
  set(man_page ${generated}/halocline.1)
  set(script ${PROJECT_SOURCE_DIR}/packaging/man-page)
  set(variables ${PROJECT_SOURCE_DIR}/docs/command.md)
  add_custom_command(
    OUTPUT ${man_page}
    COMMAND sh ${script} $<TARGET_FILE:halocline> "${PROJECT_DESCRIPTION}" ${variables}
            > ${man_page}
    DEPENDS halocline ${script} ${variables}
    VERBATIM)
  add_custom_target(halocline-man-page ALL DEPENDS ${man_page})
  install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 ${runtime})
endif()
