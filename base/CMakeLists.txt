ashlar_add_layer(base SOURCES error.cpp failure.cpp host_memory.cpp lock.cpp)
