ashlar_add_fuzzer(trace SOURCES trace_fuzzer.cpp LINKS ashlar_trace)
add_subdirectory(api)
