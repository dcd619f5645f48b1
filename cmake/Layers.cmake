# hc_layer(NAME LIBRARY...): the static library hc_NAME, made of src/NAME/*.c.
function(hc_layer name)
  file(GLOB sources CONFIGURE_DEPENDS src/${name}/*.c)
  add_library(hc_${name} STATIC ${sources})
  target_include_directories(hc_${name} PUBLIC include src)
  target_link_libraries(hc_${name} PUBLIC ${ARGN})
endfunction()

# hc_embed(TARGET TABLE FOLDER PATTERN): compiles the matching files of FOLDER and its subfolders
# into TARGET, as the hc_embedded_file array TABLE.
function(hc_embed target table folder pattern)
  set(root ${PROJECT_SOURCE_DIR}/${folder})
  set(output ${PROJECT_BINARY_DIR}/embedded/${table}.c)
  set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${root}/${pattern})
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DTABLE=${table} -DROOT=${root} "-DFILES=${files}" -DOUTPUT=${output}
            -P ${script}
    DEPENDS ${files} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
