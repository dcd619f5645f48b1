# tests/fuzz/fuzz_NAME.c is a libFuzzer program. A line "// layer: io" in it says which folder of
# src/ it links to.
if(NOT CMAKE_C_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "The fuzzers need clang: configure a new build folder with CC=clang")
endif()

# Every layer links to base, and so inherits these.
set(checks -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(hc_base PUBLIC ${checks} -fsanitize=fuzzer-no-link)
target_link_options(hc_base INTERFACE ${checks})

add_custom_target(fuzzers)
file(GLOB programs CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/fuzz_*.c)
foreach(path IN LISTS programs)
  get_filename_component(program ${path} NAME_WE)
  file(STRINGS ${path} layer REGEX "^// layer: ")
  string(REPLACE "// layer: " "hc_" layer "${layer}")
  add_executable(${program} ${path})
  target_link_libraries(${program} PRIVATE ${layer})
  target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${program})
endforeach()
