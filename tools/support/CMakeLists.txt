ashlar_add_tool_library(support SOURCES child_function.cpp text_table.cpp units.cpp LINKS ashlar::base ashlar_volk)
set_target_properties(ashlar_support PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
