# CPack runs this on the staged files, to put three of them where Debian looks.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
  file(RENAME ${share}/doc/halocline/LICENSE ${share}/doc/halocline/copyright)
  execute_process(COMMAND gzip -9n ${share}/man/man1/halocline.1)
endif()
