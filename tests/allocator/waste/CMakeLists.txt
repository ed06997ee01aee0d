ashlar_add_test(waste SOURCES end_to_end_test.cpp waste_test.cpp LINKS ashlar_bench_harness)
