ashlar_add_tool_library(layout
  SOURCES layout.cpp layout_files.cpp layout_json.cpp query_layout.cpp
  LINKS ashlar_device ashlar::base)
target_link_libraries(ashlar_layout PRIVATE ashlar_json)
set_target_properties(ashlar_layout PROPERTIES UNITY_BUILD ON)
