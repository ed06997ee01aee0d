ashlar_add_tool_library(trace SOURCES line_reader.cpp reader.cpp transforms.cpp workloads.cpp writer.cpp)
set_target_properties(ashlar_trace PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
add_library(ashlar::trace ALIAS ashlar_trace)
