ashlar_add_test(base SOURCES bits_test.cpp error_test.cpp host_array_test.cpp LINKS ashlar::base)
