# Writes OUTPUT, a C file that holds FILES as the array TABLE, named relative to ROOT.
set(arrays "")
set(entries "")
set(count 0)
foreach(path IN LISTS FILES)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  file(RELATIVE_PATH name ${ROOT} ${path})
  string(APPEND arrays "static const unsigned char file${count}[] = {${bytes}0};\n")
  string(APPEND entries "    {\"${name}\", (const char *)file${count}},\n")
  math(EXPR count "${count} + 1")
endforeach()
file(WRITE ${OUTPUT} "#include \"base/embedded.h\"\n${arrays}"
                     "const hc_embedded_file ${TABLE}[] = {\n${entries}    {0, 0}};\n")
