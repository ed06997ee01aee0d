ashlar_add_tool_library(contract SOURCES call_sequence.cpp checked_placement.cpp LINKS ashlar::base)
