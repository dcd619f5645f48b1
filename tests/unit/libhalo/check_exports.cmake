# The shared LIBRARY exports just the functions of HEADER, and needs nothing of the engine's files
# or pictures. NM and OBJDUMP name the tools.
execute_process(COMMAND ${NM} --dynamic --defined-only ${LIBRARY} OUTPUT_VARIABLE symbols)
string(REGEX MATCHALL "[^ \n]+\n" exported "${symbols}")
list(TRANSFORM exported STRIP)
list(SORT exported)

file(READ ${HEADER} text)
string(REGEX MATCHALL "hc_halo_[a-z_]+\\(" declared "${text}")
list(TRANSFORM declared REPLACE "\\(" "")
list(REMOVE_DUPLICATES declared)
list(SORT declared)
if(NOT exported STREQUAL declared)
  message(FATAL_ERROR "the library exports\n${exported}\nbut the header declares\n${declared}")
endif()

execute_process(COMMAND ${OBJDUMP} --private-headers ${LIBRARY} OUTPUT_VARIABLE headers)
string(REGEX MATCHALL "NEEDED +[^\n]+" needed "${headers}")
if(NOT needed OR needed MATCHES "hdf5|cairo|cuda|nvrtc|nccl|nvshmem")
  message(FATAL_ERROR "the library should need only MPI, OpenMP and the C library: ${needed}")
endif()
