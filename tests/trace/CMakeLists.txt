ashlar_add_test(trace SOURCES reader_test.cpp workloads_test.cpp LINKS ashlar_trace)
