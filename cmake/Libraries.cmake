# hc_declared_functions(RESULT HEADER...): the names of the functions that the headers declare.
function(hc_declared_functions result)
  set(names "")
  foreach(header IN LISTS ARGN)
    file(READ ${header} text)
    string(REGEX REPLACE "//[^\n]*|typedef[^;{]*" "" text "${text}")
    string(REGEX MATCHALL "hc_[a-z0-9_]+\\(" calls "${text}")
    list(APPEND names ${calls})
  endforeach()
  list(TRANSFORM names REPLACE "\\(" "")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(${result} ${names} PARENT_SCOPE)
endfunction()

# hc_shared_library(TARGET FILE name ALIAS name LAYER name HEADERS path...): libFILE.so, known to
# CMake as Halocline::ALIAS. It holds the layer and those it needs, and exports only the functions
# of the headers.
function(hc_shared_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FILE;ALIAS;LAYER" HEADERS)
  add_library(${target} SHARED $<TARGET_OBJECTS:hc_${arg_LAYER}>)
  add_library(Halocline::${arg_ALIAS} ALIAS ${target})
  target_link_libraries(${target} PRIVATE hc_${arg_LAYER})
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

  hc_declared_functions(functions ${arg_HEADERS})
  set(exports ${PROJECT_BINARY_DIR}/${arg_FILE}.map)
  file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: ${functions}; local: *; };\n")
  # The linker takes from the lower layers only what something asks for.
  list(TRANSFORM functions PREPEND LINKER:--undefined=)
  target_link_options(${target} PRIVATE ${functions} LINKER:--version-script=${exports}
                                        LINKER:--no-undefined-version)

  # The folders of MPI and HDF5 are recorded, so that a run needs no LD_LIBRARY_PATH. A path that
  # CMake had to rewrite when installing would end in ":", which stands for the working folder.
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${arg_FILE}
    EXPORT_NAME ${arg_ALIAS}
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} # as find_package() accepts
    LINK_DEPENDS ${exports}
    INSTALL_RPATH_USE_LINK_PATH ON
    BUILD_WITH_INSTALL_RPATH ON)
endfunction()
