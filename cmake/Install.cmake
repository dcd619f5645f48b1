# What `cmake --install` puts under the prefix. No file records the prefix, so the tree can be moved.
include(GNUInstallDirs)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(halocline-installed PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})

install(TARGETS halocline-installed COMPONENT Halocline_Runtime)
install(TARGETS halocline-shared halocline-halo EXPORT Halocline
        LIBRARY COMPONENT Halocline_Runtime NAMELINK_COMPONENT Halocline_Development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/halocline TYPE INCLUDE COMPONENT Halocline_Development)
